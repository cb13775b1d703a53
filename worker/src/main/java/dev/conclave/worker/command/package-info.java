/** The {@code command} driver: any program, with the task on standard input. */
@NullMarked
package dev.conclave.worker.command;

import org.jspecify.annotations.NullMarked;
