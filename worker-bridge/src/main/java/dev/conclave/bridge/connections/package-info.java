/** Serves {@code bridge.sock}: admits a worker by its grant, and acknowledges to it only what Kafka has. */
@NullMarked
package dev.conclave.bridge.connections;

import org.jspecify.annotations.NullMarked;
