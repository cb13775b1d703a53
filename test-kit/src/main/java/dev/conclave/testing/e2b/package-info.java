/** E2B on loopback: its REST API, and sandboxes that really run processes. */
@NullMarked
package dev.conclave.testing.e2b;

import org.jspecify.annotations.NullMarked;
