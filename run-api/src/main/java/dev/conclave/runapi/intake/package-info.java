/** Takes runs in, from the API and from the run-requests topic, so that one id runs once. */
@NullMarked
package dev.conclave.runapi.intake;

import org.jspecify.annotations.NullMarked;
