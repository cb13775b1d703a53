/**
 * What every service needs: configuration, Kafka with one error policy, the outbox and the blob store.
 * It owns no topic and no table, and depends on {@code schemas} alone among the project's modules.
 */
@NullMarked
package dev.conclave.kit;

import org.jspecify.annotations.NullMarked;
