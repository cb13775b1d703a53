/** What the services' Prometheus metrics share. No label may take a value that a run or an agent chooses. */
@NullMarked
package dev.conclave.kit.metrics;

import org.jspecify.annotations.NullMarked;
