/** Removes what the gateway keeps of runs that were deleted, and the mirrors that have expired. */
@NullMarked
package dev.conclave.gateway.retention;

import org.jspecify.annotations.NullMarked;
