package dev.conclave.runapi.store;

import dev.conclave.runapi.scheduling.Run;

/**
 * A run, and its place in the order of acceptance.
 *
 * @param readable false only in a list, where the state then has nothing but the status
 */
public record StoredRun(long seq, Heading heading, Run state, boolean readable) {}
