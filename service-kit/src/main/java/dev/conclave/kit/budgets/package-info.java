/** Whom a named budget covers, which the gateway and run-api must judge alike. */
@NullMarked
package dev.conclave.kit.budgets;

import org.jspecify.annotations.NullMarked;
