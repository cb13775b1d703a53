/**
 * Builds the commands that talk to a server. They use the REST API through the client, and none of the services' code.
 * Start at {@link dev.conclave.cli.Cli}.
 */
@NullMarked
package dev.conclave.cli;

import org.jspecify.annotations.NullMarked;
