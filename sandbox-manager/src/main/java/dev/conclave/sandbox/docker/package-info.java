/** The docker backend: containers on an engine that speaks Docker's API, and the images that they start from. */
@NullMarked
package dev.conclave.sandbox.docker;

import org.jspecify.annotations.NullMarked;
