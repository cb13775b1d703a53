/** How a command or a terminal travels from run-api through a bridge to a worker. */
@NullMarked
package dev.conclave.kit.calls;

import org.jspecify.annotations.NullMarked;
