/** Runs services in one process, on embedded or outside servers. */
@NullMarked
package dev.conclave.standalone.server;

import org.jspecify.annotations.NullMarked;
