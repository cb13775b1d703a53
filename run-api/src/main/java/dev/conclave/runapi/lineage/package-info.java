/** Finds the parent of a follow-up, a retry or a recheck, and makes the new run's file from the parent's. */
@NullMarked
package dev.conclave.runapi.lineage;

import org.jspecify.annotations.NullMarked;
