/**
 * The wire contract: the records generated from {@code schemas/*.avsc}, the topics that carry them and their serde.
 * Other projects depend on the public classes here, so they only ever grow. It uses Avro and nothing else.
 */
@NullMarked
package dev.conclave.schemas;

import org.jspecify.annotations.NullMarked;
