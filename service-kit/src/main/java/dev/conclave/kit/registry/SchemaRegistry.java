package dev.conclave.kit.registry;

import dev.conclave.schemas.Topic;
import java.util.Optional;
import org.apache.avro.Schema;

/** Gives the ids of the Confluent wire format their meaning. */
public interface SchemaRegistry {
    SchemaRegistry BUILT_IN = new BuiltInRegistry();

    /** The id of the schema that this release writes to the topic. It never waits. */
    int idOf(Topic<?> topic);

    /**
     * The schema that a record of the topic names by that id. Empty if there is none that Conclave can use.
     *
     * @throws java.io.UncheckedIOException during an outage
     */
    Optional<Schema> schemaOf(Topic<?> topic, int id);
}
