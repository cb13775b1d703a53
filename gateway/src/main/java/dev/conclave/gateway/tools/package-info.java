/** What the gateway does on an agent's behalf: calls to the operator's APIs, web searches, and fetching pages. */
@NullMarked
package dev.conclave.gateway.tools;

import org.jspecify.annotations.NullMarked;
