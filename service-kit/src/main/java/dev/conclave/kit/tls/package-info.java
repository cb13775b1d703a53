/** How a sandbox on another machine reaches the bridge and the gateway: a TLS listener in front of each one's socket. */
@NullMarked
package dev.conclave.kit.tls;

import org.jspecify.annotations.NullMarked;
