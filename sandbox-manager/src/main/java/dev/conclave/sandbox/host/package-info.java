/** The two backends whose sandboxes are processes of the server's own machine: bubblewrap and process. */
@NullMarked
package dev.conclave.sandbox.host;

import org.jspecify.annotations.NullMarked;
