/** Brokers model calls: routes each by its model, holds it to the budget, adds the key, relays and meters the reply. */
@NullMarked
package dev.conclave.gateway.models;

import org.jspecify.annotations.NullMarked;
