/** The commands that start and follow a batch. The batch itself lives in the server. */
@NullMarked
package dev.conclave.cli.batch;

import org.jspecify.annotations.NullMarked;
