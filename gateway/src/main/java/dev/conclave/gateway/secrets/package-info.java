/** Keeps the gateway's secrets out of all that it relays and records. */
@NullMarked
package dev.conclave.gateway.secrets;

import org.jspecify.annotations.NullMarked;
