/**
 * The audit service: stores and numbers every event, serves the live stream and queries, and proves that nothing
 * changed. It owns the Postgres schema {@code audit} and the signing key, and reads the events topic and the blobs.
 */
@NullMarked
package dev.conclave.audit;

import org.jspecify.annotations.NullMarked;
