/**
 * The {@code conclave} program: the commands of {@code cli}, and those that need the services' own code.
 * It is the one module that may know every service. It owns the home and the embedded servers.
 */
@NullMarked
package dev.conclave.standalone;

import org.jspecify.annotations.NullMarked;
