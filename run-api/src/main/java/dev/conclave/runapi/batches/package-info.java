/**
 * Batches: one template and many tasks, under one budget. It owns the tables {@code batches}, {@code batch_tasks} and
 * {@code batch_scores}, and starts each run as any submitter would, through the intake.
 */
@NullMarked
package dev.conclave.runapi.batches;

import org.jspecify.annotations.NullMarked;
