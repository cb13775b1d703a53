/** The routes that reach into a live sandbox, by way of the bridge that has its worker. */
@NullMarked
package dev.conclave.runapi.calls;

import org.jspecify.annotations.NullMarked;
