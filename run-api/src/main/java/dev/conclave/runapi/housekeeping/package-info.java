/** Deletes runs, applies retention and measures the disk. It asks the audit service before it deletes a blob. */
@NullMarked
package dev.conclave.runapi.housekeeping;

import org.jspecify.annotations.NullMarked;
