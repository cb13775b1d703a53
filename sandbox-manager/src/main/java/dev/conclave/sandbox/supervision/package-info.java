/** Makes this node's sandboxes match the agent tasks, and reports what a worker cannot say of itself. */
@NullMarked
package dev.conclave.sandbox.supervision;

import org.jspecify.annotations.NullMarked;
