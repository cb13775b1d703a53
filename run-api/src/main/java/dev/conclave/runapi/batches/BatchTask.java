package dev.conclave.runapi.batches;

import org.jspecify.annotations.Nullable;

/**
 * One line of a batch's file.
 *
 * @param name its {@code id}, or else its place among the tasks, from 1
 * @param keys the JSON object that it lays over the template: {@code task}, {@code context} and {@code metadata}
 * @param expected the right answer, which no agent sees
 */
record BatchTask(String name, String keys, @Nullable String expected) {}
