/** The operator's profiles: what a run gets when it asks for nothing, and the most that it may ask for. */
@NullMarked
package dev.conclave.runapi.profiles;

import org.jspecify.annotations.NullMarked;
