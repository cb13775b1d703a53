/** The commands that start a run, follow it and take its result. */
@NullMarked
package dev.conclave.cli.run;

import org.jspecify.annotations.NullMarked;
