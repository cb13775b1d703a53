/**
 * What the worker and the services say to each other, written once: frames, packets, greetings, variables and the fixed
 * words of events. It depends on nothing, since the worker loads it at every start. A sandbox can outlive an upgrade,
 * so a value here may be added but never changed.
 */
@NullMarked
package dev.conclave.protocol;

import org.jspecify.annotations.NullMarked;
