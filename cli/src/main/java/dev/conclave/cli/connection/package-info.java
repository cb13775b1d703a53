/** How a command finds its home and its server, and what it says when a call fails. */
@NullMarked
package dev.conclave.cli.connection;

import org.jspecify.annotations.NullMarked;
