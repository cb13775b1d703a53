/**
 * The server of a home, as a command sees it: finding it, starting it in the background, noticing that it is out of
 * date, and stopping it. It touches {@code server.json}, {@code server.lock}, {@code server.log} and the admin token.
 */
@NullMarked
package dev.conclave.cli.server;

import org.jspecify.annotations.NullMarked;
