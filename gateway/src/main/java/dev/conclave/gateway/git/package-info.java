/** What git and GitHub's API share: the {@code git} section, the forge's credentials, and who created what there. */
@NullMarked
package dev.conclave.gateway.git;

import org.jspecify.annotations.NullMarked;
