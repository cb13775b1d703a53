/** Exports each run that ends as an OpenTelemetry trace, made from its rows. It only reads the trail. */
@NullMarked
package dev.conclave.audit.tracing;

import org.jspecify.annotations.NullMarked;
