/** The routes that run-api forwards to. Whoever has the service token may read everything. */
@NullMarked
package dev.conclave.audit.http;

import org.jspecify.annotations.NullMarked;
