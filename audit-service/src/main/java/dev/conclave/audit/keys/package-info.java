/** Which signing key is good for which part of the trail. It reads the key file and the trail's rotations. */
@NullMarked
package dev.conclave.audit.keys;

import org.jspecify.annotations.NullMarked;
