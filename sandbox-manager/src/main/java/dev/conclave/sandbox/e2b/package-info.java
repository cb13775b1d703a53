/**
 * Sandboxes that are E2B's micro-VMs, by its REST API and by envd, the daemon in each. It holds E2B's key, and sends that
 * to the REST API alone.
 */
@NullMarked
package dev.conclave.sandbox.e2b;

import org.jspecify.annotations.NullMarked;
