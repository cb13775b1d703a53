/** Brokers the operator's MCP servers over streamable HTTP: it adds their credentials, and passes only what is granted. */
@NullMarked
package dev.conclave.gateway.mcp;

import org.jspecify.annotations.NullMarked;
