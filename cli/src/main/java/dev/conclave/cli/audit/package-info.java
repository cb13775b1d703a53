/** The commands that question, export and verify the audit trail. */
@NullMarked
package dev.conclave.cli.audit;

import org.jspecify.annotations.NullMarked;
