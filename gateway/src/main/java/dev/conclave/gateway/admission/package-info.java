/** Takes connections, finds the grant behind each, holds it to its limits, and cuts it when its permission ends. */
@NullMarked
package dev.conclave.gateway.admission;

import org.jspecify.annotations.NullMarked;
