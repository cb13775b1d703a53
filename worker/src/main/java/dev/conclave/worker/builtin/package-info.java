/** The {@code builtin} driver: a loop between a model and tools. No other driver loads any of it. */
@NullMarked
package dev.conclave.worker.builtin;

import org.jspecify.annotations.NullMarked;
