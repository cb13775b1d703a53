/** The commands for the server itself: start and stop, tokens, drains and the kill switches. */
@NullMarked
package dev.conclave.cli.admin;

import org.jspecify.annotations.NullMarked;
