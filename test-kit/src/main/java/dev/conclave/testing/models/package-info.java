/** A model provider on loopback whose every reply a test scripts. */
@NullMarked
package dev.conclave.testing.models;

import org.jspecify.annotations.NullMarked;
