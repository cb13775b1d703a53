/** Makes, hashes and compares the secrets that identify a caller. */
@NullMarked
package dev.conclave.kit.tokens;

import org.jspecify.annotations.NullMarked;
