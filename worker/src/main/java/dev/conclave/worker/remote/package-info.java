/**
 * What stands in for the mounted sockets in a sandbox on another machine. A local sandbox loads none of it, and so none
 * of the JDK's TLS.
 */
@NullMarked
package dev.conclave.worker.remote;

import org.jspecify.annotations.NullMarked;
