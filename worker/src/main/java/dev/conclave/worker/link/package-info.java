/** The worker's side of the protocol with the bridge, which {@code docs/reference/agents.md} describes. Owns the spool file. */
@NullMarked
package dev.conclave.worker.link;

import org.jspecify.annotations.NullMarked;
