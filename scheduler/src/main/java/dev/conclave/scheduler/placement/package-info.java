/** Decides which waiting agent gets which free slot. It touches neither Kafka nor Postgres. */
@NullMarked
package dev.conclave.scheduler.placement;

import org.jspecify.annotations.NullMarked;
