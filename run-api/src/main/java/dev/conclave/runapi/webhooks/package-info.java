/** Sends the scheduler's queued messages to the operator's webhooks. It alone holds their addresses and secrets. */
@NullMarked
package dev.conclave.runapi.webhooks;

import org.jspecify.annotations.NullMarked;
