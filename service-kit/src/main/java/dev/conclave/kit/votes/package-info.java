/** How far to trust each model. The scheduler learns that from earlier runs, and synthesis votes by it. */
@NullMarked
package dev.conclave.kit.votes;

import org.jspecify.annotations.NullMarked;
