/** Remembers the workspaces that runs have prepared, and offers them to later runs that may reuse them. */
@NullMarked
package dev.conclave.scheduler.setups;

import org.jspecify.annotations.NullMarked;
