/** What the two services that face a sandbox share: its sockets, and the grant behind its token. */
@NullMarked
package dev.conclave.kit.sandboxes;

import org.jspecify.annotations.NullMarked;
