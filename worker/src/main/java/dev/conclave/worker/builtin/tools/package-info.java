/** The built-in agent's tools. What the model is told of each is in the resource of the tool's name. */
@NullMarked
package dev.conclave.worker.builtin.tools;

import org.jspecify.annotations.NullMarked;
