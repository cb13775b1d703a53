/** The routes for running a server that many teams share: their budgets, and changing the configuration in use. */
@NullMarked
package dev.conclave.runapi.teams;

import org.jspecify.annotations.NullMarked;
