/** The {@code codex} driver: how Codex is launched, its {@code exec --json} lines, and its verdict. */
@NullMarked
package dev.conclave.worker.codex;

import org.jspecify.annotations.NullMarked;
