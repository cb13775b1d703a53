/** GitHub's REST and GraphQL APIs for a sandbox: known operations on granted repositories, and nothing else. */
@NullMarked
package dev.conclave.gateway.github;

import org.jspecify.annotations.NullMarked;
