/** Reads the keys of an agent, and knows the drivers, the roles and the defaults. */
@NullMarked
package dev.conclave.runapi.agents;

import org.jspecify.annotations.NullMarked;
