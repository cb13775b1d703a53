/** Fetches what an assignment only names, because it is too large to travel in it: attachments and earlier results. */
@NullMarked
package dev.conclave.worker.inputs;

import org.jspecify.annotations.NullMarked;
