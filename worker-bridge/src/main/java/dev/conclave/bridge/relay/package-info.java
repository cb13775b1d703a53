/** Lets a node do without a gateway of its own, and so without keys and without Postgres. */
@NullMarked
package dev.conclave.bridge.relay;

import org.jspecify.annotations.NullMarked;
