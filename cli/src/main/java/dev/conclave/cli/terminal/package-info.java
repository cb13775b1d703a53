/** The user's own terminal, while it stands in for one in a sandbox. */
@NullMarked
package dev.conclave.cli.terminal;

import org.jspecify.annotations.NullMarked;
