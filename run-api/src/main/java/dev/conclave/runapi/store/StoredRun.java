package dev.conclave.runapi.store;

import dev.conclave.runapi.scheduling.Run;

/** A run, and its place in the order of acceptance. */
public record StoredRun(long seq, Heading heading, Run state) {}
