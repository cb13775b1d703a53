/** Checks, redacts and bounds what a worker reports, and makes events of it. Touches only the blob store. */
@NullMarked
package dev.conclave.bridge.reports;

import org.jspecify.annotations.NullMarked;
