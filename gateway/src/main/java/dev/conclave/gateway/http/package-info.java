/** HTTP/1.1 with a sandbox, on HttpCore's codec: one blocking connection, its exchanges, and how they are cut. */
@NullMarked
package dev.conclave.gateway.http;

import org.jspecify.annotations.NullMarked;
