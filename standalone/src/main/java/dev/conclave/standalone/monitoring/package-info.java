/** One process's health check, its metrics listener and its log. */
@NullMarked
package dev.conclave.standalone.monitoring;

import org.jspecify.annotations.NullMarked;
