/** Turns an event into a row: its JSON text, and the columns that queries use. Pure functions only. */
@NullMarked
package dev.conclave.audit.rows;

import org.jspecify.annotations.NullMarked;
