/** Starts a service as a Spring Boot application on a platform, and announces it to the others. */
@NullMarked
package dev.conclave.kit.service;

import org.jspecify.annotations.NullMarked;
