/** The proxy: tunnels and plain HTTP to the hosts that an agent chooses, each checked and recorded. */
@NullMarked
package dev.conclave.gateway.egress;

import org.jspecify.annotations.NullMarked;
