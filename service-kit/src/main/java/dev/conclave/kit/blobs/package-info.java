/** Keeps what is too large for Kafka, by its SHA-256. */
@NullMarked
package dev.conclave.kit.blobs;

import org.jspecify.annotations.NullMarked;
