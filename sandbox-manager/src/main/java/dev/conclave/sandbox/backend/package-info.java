/** What every backend offers, and what they all know of the machine that they run on. */
@NullMarked
package dev.conclave.sandbox.backend;

import org.jspecify.annotations.NullMarked;
