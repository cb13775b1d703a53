/** Keeps and checks the tamper evidence in the database: checkpoints, verification, bundles and retention. */
@NullMarked
package dev.conclave.audit.evidence;

import org.jspecify.annotations.NullMarked;
