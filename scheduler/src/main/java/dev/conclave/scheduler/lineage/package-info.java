/** Decides what a follow-up, a retry or a recheck takes from its parent. It is pure. */
@NullMarked
package dev.conclave.scheduler.lineage;

import org.jspecify.annotations.NullMarked;
