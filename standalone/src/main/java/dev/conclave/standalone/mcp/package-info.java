/** Conclave as an MCP server for the agent in a user's editor. It is a client of the REST API, like any command. */
@NullMarked
package dev.conclave.standalone.mcp;

import org.jspecify.annotations.NullMarked;
