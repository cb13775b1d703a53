/** Keeps what is too large for Kafka by its SHA-256, and moves large text between records and that store. */
@NullMarked
package dev.conclave.kit.blobs;

import org.jspecify.annotations.NullMarked;
