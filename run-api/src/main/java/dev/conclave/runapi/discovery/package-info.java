/** What another system reads to learn how to talk to this one. None of it needs a token. */
@NullMarked
package dev.conclave.runapi.discovery;

import org.jspecify.annotations.NullMarked;
