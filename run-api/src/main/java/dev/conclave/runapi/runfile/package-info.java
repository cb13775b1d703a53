/** Turns a run file into a plan, or into a list of all its faults. It touches neither Kafka nor Postgres. */
@NullMarked
package dev.conclave.runapi.runfile;

import org.jspecify.annotations.NullMarked;
