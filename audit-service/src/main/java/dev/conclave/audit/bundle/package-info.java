/** The format of a bundle, and its offline verifier. Nothing here needs Spring, a broker or a database. */
@NullMarked
package dev.conclave.audit.bundle;

import org.jspecify.annotations.NullMarked;
