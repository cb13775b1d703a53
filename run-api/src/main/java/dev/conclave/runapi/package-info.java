/**
 * Accepts runs, schedules their agents and shows their state. It owns the Postgres schema {@code runs}, and alone writes
 * agent tasks, grants, switches and results. It holds no upstream secret and starts no process.
 */
@NullMarked
package dev.conclave.runapi;

import org.jspecify.annotations.NullMarked;
