/** The {@code builtin} driver: a loop between a model and tools. */
@NullMarked
package dev.conclave.worker.builtin;

import org.jspecify.annotations.NullMarked;
