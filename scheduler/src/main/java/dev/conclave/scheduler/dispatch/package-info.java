/** The work that spans runs: giving out slots, noticing lost managers, and making the topics follow the database. */
@NullMarked
package dev.conclave.scheduler.dispatch;

import org.jspecify.annotations.NullMarked;
