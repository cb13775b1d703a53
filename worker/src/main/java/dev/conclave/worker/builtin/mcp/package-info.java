/** The built-in agent's MCP client. The official one needs modules that the worker's small runtime leaves out. */
@NullMarked
package dev.conclave.worker.builtin.mcp;

import org.jspecify.annotations.NullMarked;
