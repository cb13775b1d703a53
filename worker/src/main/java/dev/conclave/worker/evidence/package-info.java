/** Reads what tests and changes to tests say about a patch. It runs no program and knows no repository. */
@NullMarked
package dev.conclave.worker.evidence;

import org.jspecify.annotations.NullMarked;
