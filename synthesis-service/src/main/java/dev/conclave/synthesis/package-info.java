/**
 * Turns the agents' results into one. It owns no state: it reads {@code synthesis.requested} events and the blobs that
 * they name, and writes {@code synthesis.completed} events.
 */
@NullMarked
package dev.conclave.synthesis;

import org.jspecify.annotations.NullMarked;
