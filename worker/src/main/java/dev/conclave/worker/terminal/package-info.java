/** A pseudo-terminal, and the plain text of what it shows. */
@NullMarked
package dev.conclave.worker.terminal;

import org.jspecify.annotations.NullMarked;
