/** What an administrator changes while the platform runs: backends, workflows, drained managers and freezes. */
@NullMarked
package dev.conclave.scheduler.settings;

import org.jspecify.annotations.NullMarked;
