/** Every decision on what an agent may reach or spend, as pure functions. The build demands a test for each branch. */
@NullMarked
package dev.conclave.gateway.policy;

import org.jspecify.annotations.NullMarked;
