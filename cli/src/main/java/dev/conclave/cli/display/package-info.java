/**
 * What a person reads: runs, events and status as text. Whatever comes from a server passes through {@link
 * dev.conclave.cli.display.SafeText}. Only {@link dev.conclave.cli.display.LiveDisplay} writes; the rest is pure.
 */
@NullMarked
package dev.conclave.cli.display;

import org.jspecify.annotations.NullMarked;
