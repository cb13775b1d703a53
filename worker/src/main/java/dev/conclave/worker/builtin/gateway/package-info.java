/** Requests to the gateway's own routes, through the worker's relay. */
@NullMarked
package dev.conclave.worker.builtin.gateway;

import org.jspecify.annotations.NullMarked;
