/**
 * The shell around the scheduler: it brings inputs from Kafka, the heartbeats and the API, and commits each new state
 * with the records that it causes. Any number of instances may run at once.
 */
@NullMarked
package dev.conclave.runapi.dispatch;

import org.jspecify.annotations.NullMarked;
