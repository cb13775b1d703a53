/**
 * Gives each agent task of this node a sandbox, watches it and removes it. It owns the backends, and holds no secret of
 * an upstream. It reads the agent-tasks topic, and writes events and its heartbeat.
 */
@NullMarked
package dev.conclave.sandbox;

import org.jspecify.annotations.NullMarked;
