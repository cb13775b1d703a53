/** The {@code claude-code} driver: how Claude Code is launched, its {@code stream-json} lines, and its verdict. */
@NullMarked
package dev.conclave.worker.claude;

import org.jspecify.annotations.NullMarked;
