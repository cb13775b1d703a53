/** How bytes become text, written once so that the command line and the server read a user's file alike. */
@NullMarked
package dev.conclave.protocol.text;

import org.jspecify.annotations.NullMarked;
