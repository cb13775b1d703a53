/** Joins a person's command or terminal, which run-api has authorised, to a worker, and keeps it within its limits. */
@NullMarked
package dev.conclave.bridge.calls;

import org.jspecify.annotations.NullMarked;
