/** What a driver is given and what it gives back. It depends on no other part of the worker but JSON. */
@NullMarked
package dev.conclave.worker.agent;

import org.jspecify.annotations.NullMarked;
