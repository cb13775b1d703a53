/** Counts runs, agents, tokens and cost. */
@NullMarked
package dev.conclave.scheduler.metrics;

import org.jspecify.annotations.NullMarked;
