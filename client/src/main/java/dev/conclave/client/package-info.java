/**
 * A Java client of the REST API; start at {@link dev.conclave.client.ConclaveClient}. It depends on no other module,
 * and avoids reflection and {@code java.net.http}, since a command pays for both at every start.
 */
@NullMarked
package dev.conclave.client;

import org.jspecify.annotations.NullMarked;
