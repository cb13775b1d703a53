/** Publishes the gateway's decisions and their outcomes. */
@NullMarked
package dev.conclave.gateway.trail;

import org.jspecify.annotations.NullMarked;
