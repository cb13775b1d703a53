/**
 * Fixtures for the tests of the other modules: a real broker and Postgres, and scripted stand-ins for remote services.
 * It listens on loopback only, and is never packaged with the product.
 */
@NullMarked
package dev.conclave.testing;

import org.jspecify.annotations.NullMarked;
