/**
 * Accepts runs and shows their state: run files, HTTP, access and the console. The scheduler runs in the same process.
 * It holds no upstream secret and starts no process.
 */
@NullMarked
package dev.conclave.runapi;

import org.jspecify.annotations.NullMarked;
