/** A forge on loopback: real {@code git http-backend} behind a credential check, LFS, and a little of GitHub's API. */
@NullMarked
package dev.conclave.testing.forge;

import org.jspecify.annotations.NullMarked;
