/** Shortens text for a model. */
@NullMarked
package dev.conclave.worker.builtin.text;

import org.jspecify.annotations.NullMarked;
