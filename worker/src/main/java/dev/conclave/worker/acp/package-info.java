/** The Agent Client Protocol: one driver for any agent that speaks it, and launch settings for the common ones. */
@NullMarked
package dev.conclave.worker.acp;

import org.jspecify.annotations.NullMarked;
