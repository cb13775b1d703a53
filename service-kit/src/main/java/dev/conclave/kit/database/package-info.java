/** A service's own Postgres schema, and the outbox that ties its records to its transactions. */
@NullMarked
package dev.conclave.kit.database;

import org.jspecify.annotations.NullMarked;
