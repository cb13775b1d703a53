/** The reference MCP server, for tests. */
@NullMarked
package dev.conclave.testing.mcp;

import org.jspecify.annotations.NullMarked;
