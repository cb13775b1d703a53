/**
 * Decides what every run does next. It owns the Postgres schema {@code runs}, and alone writes agent tasks, grants,
 * switches and results. It knows no HTTP, caller or YAML. Start at {@link dev.conclave.scheduler.RunService}.
 */
@NullMarked
package dev.conclave.scheduler;

import org.jspecify.annotations.NullMarked;
