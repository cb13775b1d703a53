/** The REST API. Every route but the health check needs a token, and every error is a problem document. */
@NullMarked
package dev.conclave.runapi.rest;

import org.jspecify.annotations.NullMarked;
