/** The strategies: pure functions from one round's request to a result, or to the judges that must run first. */
@NullMarked
package dev.conclave.synthesis.strategies;

import org.jspecify.annotations.NullMarked;
