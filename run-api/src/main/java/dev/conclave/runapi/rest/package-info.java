/** The REST API. A route is reached only through its row in {@code AccessRules}, and every error is a problem document. */
@NullMarked
package dev.conclave.runapi.rest;

import org.jspecify.annotations.NullMarked;
