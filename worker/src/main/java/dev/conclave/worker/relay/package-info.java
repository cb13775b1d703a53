/** The agent's one way out: a loopback port that leads to the gateway's socket. It reads none of what it carries. */
@NullMarked
package dev.conclave.worker.relay;

import org.jspecify.annotations.NullMarked;
