/**
 * A real Kafka broker and a real Postgres for one machine: durable, bound to loopback and behind a password.
 * Each owns the folder that it is given and touches nothing else. It knows nothing of the services.
 */
@NullMarked
package dev.conclave.embedded;

import org.jspecify.annotations.NullMarked;
