/** The Postgres schema {@code runs}. It stores and finds, and decides nothing. */
@NullMarked
package dev.conclave.scheduler.store;

import org.jspecify.annotations.NullMarked;
