/** The user's own repository: packed for a run without being changed, and changed only by applying a patch. */
@NullMarked
package dev.conclave.cli.checkout;

import org.jspecify.annotations.NullMarked;
