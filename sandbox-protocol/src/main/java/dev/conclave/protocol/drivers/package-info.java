/** What each driver is called, which keys it takes and what it can do, for the services and the worker alike. */
@NullMarked
package dev.conclave.protocol.drivers;

import org.jspecify.annotations.NullMarked;
