/**
 * Serves the web console: static files that hold no data and so need no token. The console is a client of the REST API
 * like any other, and this package touches nothing but its own resources.
 */
@NullMarked
package dev.conclave.runapi.console;

import org.jspecify.annotations.NullMarked;
