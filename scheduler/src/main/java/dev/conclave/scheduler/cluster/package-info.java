/** Which services are alive, and what they offer, as their heartbeats tell. */
@NullMarked
package dev.conclave.scheduler.cluster;

import org.jspecify.annotations.NullMarked;
