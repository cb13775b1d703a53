/** Makes events, with ids that are the same however often one is sent. */
@NullMarked
package dev.conclave.kit.events;

import org.jspecify.annotations.NullMarked;
