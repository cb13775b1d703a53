/** The bare mirrors in the home, and JGit's fetches and pushes between them and the forge. */
@NullMarked
package dev.conclave.gateway.git.mirror;

import org.jspecify.annotations.NullMarked;
