/** Answers the people who reach into a live sandbox, with a command or a terminal. Nothing here runs until one does. */
@NullMarked
package dev.conclave.worker.calls;

import org.jspecify.annotations.NullMarked;
