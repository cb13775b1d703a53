/** The one way in which a service works in the background. */
@NullMarked
package dev.conclave.kit.loop;

import org.jspecify.annotations.NullMarked;
