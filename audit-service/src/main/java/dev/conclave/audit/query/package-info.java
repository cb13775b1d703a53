/** Reads the trail: filters, pages, sums and the formats of an export. It changes nothing. */
@NullMarked
package dev.conclave.audit.query;

import org.jspecify.annotations.NullMarked;
