/** The one place where the gateway opens connections: directly or through the parent proxy, with or without TLS. */
@NullMarked
package dev.conclave.gateway.upstream;

import org.jspecify.annotations.NullMarked;
