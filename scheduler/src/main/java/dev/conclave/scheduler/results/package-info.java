/** A run as others see it: the run object of the REST API, and the record on the results topic. */
@NullMarked
package dev.conclave.scheduler.results;

import org.jspecify.annotations.NullMarked;
