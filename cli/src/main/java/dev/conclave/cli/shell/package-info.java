/** The commands that reach into a live sandbox. */
@NullMarked
package dev.conclave.cli.shell;

import org.jspecify.annotations.NullMarked;
