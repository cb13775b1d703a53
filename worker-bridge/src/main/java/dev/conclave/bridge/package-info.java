/**
 * Turns what workers send into events. It keeps no state that a restart would miss, reads the grants, and writes the
 * events topic and the blob store. Whatever comes from a sandbox may come from the agent itself.
 */
@NullMarked
package dev.conclave.bridge;

import org.jspecify.annotations.NullMarked;
