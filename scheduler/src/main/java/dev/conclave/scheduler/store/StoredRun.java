package dev.conclave.scheduler.store;

import dev.conclave.scheduler.state.RunState;

/**
 * A run, and its place in the order of acceptance.
 *
 * @param readable false only in a list, where the state then has nothing but the status
 */
public record StoredRun(long seq, RunSubmission submission, RunState state, boolean readable) {}
