/**
 * The scheduler's decisions, as pure functions: no clock, no Kafka, no Postgres. The states are stored as JSON, so a
 * field or a kind of state may be added but never renamed.
 */
@NullMarked
package dev.conclave.scheduler.state;

import org.jspecify.annotations.NullMarked;
