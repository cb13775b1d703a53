/** How a model is asked, how its reply is read, and how any agent's answer is checked against {@code output_schema}. */
@NullMarked
package dev.conclave.worker.answers;

import org.jspecify.annotations.NullMarked;
