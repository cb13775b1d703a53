/** Sandboxes as pods, which reach the bridge and the gateway through their TLS listeners. */
@NullMarked
package dev.conclave.sandbox.kubernetes;

import org.jspecify.annotations.NullMarked;
