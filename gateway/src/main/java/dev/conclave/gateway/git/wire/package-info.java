/** Git's smart HTTP protocol and LFS, served to a sandbox from the mirrors under its grant's rules. */
@NullMarked
package dev.conclave.gateway.git.wire;

import org.jspecify.annotations.NullMarked;
