/** Runs an agent that is a program: starts it, hands its lines to a dialect, and ends every process that it made. */
@NullMarked
package dev.conclave.worker.process;

import org.jspecify.annotations.NullMarked;
