/**
 * The shell around the state machine: it brings inputs from Kafka, and commits each new state with the records that it
 * causes. Any number of instances may run at once.
 */
@NullMarked
package dev.conclave.scheduler.effects;

import org.jspecify.annotations.NullMarked;
