/** What an administrator changes while the platform runs: compute backends, execution configs and drained managers. */
@NullMarked
package dev.conclave.runapi.settings;

import org.jspecify.annotations.NullMarked;
