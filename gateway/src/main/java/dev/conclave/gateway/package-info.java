/**
 * A sandbox's only way out. It owns the upstream secrets and the schema {@code gateway}, takes its rules from grants
 * alone, and acts only once Kafka has its decision.
 */
@NullMarked
package dev.conclave.gateway;

import org.jspecify.annotations.NullMarked;
