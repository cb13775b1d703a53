/** Appends events to the table, once each, and tells every instance of the service that it has. */
@NullMarked
package dev.conclave.audit.store;

import org.jspecify.annotations.NullMarked;
