/** The money of each run, in Postgres and shared by all gateways: reserved before a model call, settled after it. */
@NullMarked
package dev.conclave.gateway.budget;

import org.jspecify.annotations.NullMarked;
