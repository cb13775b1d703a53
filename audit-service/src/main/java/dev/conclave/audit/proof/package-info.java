/** The formats of the tamper evidence and the checks on them. Nothing here needs Spring, Kafka or a database. */
@NullMarked
package dev.conclave.audit.proof;

import org.jspecify.annotations.NullMarked;
