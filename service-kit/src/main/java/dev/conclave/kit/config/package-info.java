/** The operator's configuration, the home folder, and the settings that all services share. */
@NullMarked
package dev.conclave.kit.config;

import org.jspecify.annotations.NullMarked;
