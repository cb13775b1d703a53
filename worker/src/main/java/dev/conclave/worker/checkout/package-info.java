/** The work on a run's repository: preparing it once, giving each attempt a copy, and taking and checking patches. */
@NullMarked
package dev.conclave.worker.checkout;

import org.jspecify.annotations.NullMarked;
