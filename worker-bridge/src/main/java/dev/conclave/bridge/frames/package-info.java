/** The wire format between worker and bridge, read so that no size that a worker declares is taken on trust. */
@NullMarked
package dev.conclave.bridge.frames;

import org.jspecify.annotations.NullMarked;
