/** A run file before it is sent: read from the user's disk, and changed by options and uploads. The server judges it. */
@NullMarked
package dev.conclave.cli.runfile;

import org.jspecify.annotations.NullMarked;
