/** Who agreed with whom in earlier runs, from which the weights of later ones are learnt. It owns the table votes. */
@NullMarked
package dev.conclave.scheduler.votes;

import org.jspecify.annotations.NullMarked;
