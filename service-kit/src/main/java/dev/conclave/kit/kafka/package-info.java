/** Publishes and consumes with one policy: bad data goes to the dead letters, an outage is retried, nothing is skipped. */
@NullMarked
package dev.conclave.kit.kafka;

import org.jspecify.annotations.NullMarked;
