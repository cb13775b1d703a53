/** A run as it was resolved at acceptance. These records are stored, so a field may be added but never renamed. */
@NullMarked
package dev.conclave.scheduler.plan;

import org.jspecify.annotations.NullMarked;
