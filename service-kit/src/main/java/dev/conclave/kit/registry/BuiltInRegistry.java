package dev.conclave.kit.registry;

import dev.conclave.schemas.AvroSerde;
import dev.conclave.schemas.SchemaIndex;
import dev.conclave.schemas.SchemaVersion;
import dev.conclave.schemas.Topic;
import java.util.Optional;
import org.apache.avro.Schema;

/** The ids of the released index, which {@code /registry} serves. */
final class BuiltInRegistry implements SchemaRegistry {
    @Override
    public int idOf(Topic<?> topic) {
        return AvroSerde.of(topic).version().id();
    }

    @Override
    public Optional<Schema> schemaOf(Topic<?> topic, int id) {
        return SchemaIndex.versionsOf(topic).stream()
                .filter(version -> version.id() == id)
                .map(SchemaVersion::schema)
                .findFirst();
    }
}
