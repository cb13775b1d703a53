/** Host names and address ranges, read the same way in an operator's rule and in an agent's request. Pure: no lookups. */
@NullMarked
package dev.conclave.kit.hosts;

import org.jspecify.annotations.NullMarked;
