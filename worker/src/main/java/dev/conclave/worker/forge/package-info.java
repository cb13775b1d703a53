/** Points stock git, git-lfs and gh at the gateway. It enforces nothing: the gateway does, on the wire. */
@NullMarked
package dev.conclave.worker.forge;

import org.jspecify.annotations.NullMarked;
