/** Takes ended runs, or only their workspaces, out of the runs' tables, and notes which blobs they gave up. */
@NullMarked
package dev.conclave.scheduler.retention;

import org.jspecify.annotations.NullMarked;
