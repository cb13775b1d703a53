/** The Postgres schema {@code runs}. It stores and finds, and decides nothing. */
@NullMarked
package dev.conclave.runapi.store;

import org.jspecify.annotations.NullMarked;
