/** The routes of the settings, and the reader of their bodies. The scheduler stores them. */
@NullMarked
package dev.conclave.runapi.settings;

import org.jspecify.annotations.NullMarked;
