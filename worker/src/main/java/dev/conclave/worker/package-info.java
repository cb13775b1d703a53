/**
 * The program that runs inside a sandbox. It owns the agent's process and a spool file, and touches nothing outside but
 * the two sockets. It starts for every attempt, so it keeps large libraries off the path to its first message.
 */
@NullMarked
package dev.conclave.worker;

import org.jspecify.annotations.NullMarked;
