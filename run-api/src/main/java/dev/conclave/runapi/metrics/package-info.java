/** Counts runs, agents, tokens and cost, and serves the metrics of this process. */
@NullMarked
package dev.conclave.runapi.metrics;

import org.jspecify.annotations.NullMarked;
