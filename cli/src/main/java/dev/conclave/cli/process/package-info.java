/** What a command has of its process: environment, streams, signals, option types and exit statuses. */
@NullMarked
package dev.conclave.cli.process;

import org.jspecify.annotations.NullMarked;
