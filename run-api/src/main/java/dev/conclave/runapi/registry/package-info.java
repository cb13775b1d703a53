/**
 * The built-in schema registry. It speaks Confluent's API, serves the schemas of the public topics and stores nothing.
 */
@NullMarked
package dev.conclave.runapi.registry;

import org.jspecify.annotations.NullMarked;
