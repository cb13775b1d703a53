/** The {@code shell} driver: a sandbox that a person works in. */
@NullMarked
package dev.conclave.worker.shell;

import org.jspecify.annotations.NullMarked;
