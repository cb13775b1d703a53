package dev.conclave.schemas;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.apache.avro.SchemaCompatibility;
import org.junit.jupiter.api.Test;

/** Holds the schemas to the promise that whatever any release wrote, every other release can read. */
class ReleasedSchemasTest {
    @Test
    void shouldKeepEveryVersionReadableByEveryOther() {
        for (SchemaVersion reader : SchemaIndex.all()) {
            for (SchemaVersion writer : SchemaIndex.all()) {
                if (reader.schema().getFullName().equals(writer.schema().getFullName())) {
                    assertThat(incompatibilities(reader.schema(), writer.schema()))
                            .as(
                                    "%s: version %d reading version %d",
                                    reader.schema().getName(), reader.version(), writer.version())
                            .isEmpty();
                }
            }
        }
    }

    @Test
    void shouldDocumentEveryFieldAndUseNoEnum() {
        for (SchemaVersion version : SchemaIndex.all()) {
            assertThat(version.schema().toString()).doesNotContain("\"type\":\"enum\"", "avro.java.string");
            records(version.schema())
                    .forEach(record -> assertThat(record.getFields())
                            .allSatisfy(field -> assertThat(field.doc())
                                    .as("%s.%s", record.getName(), field.name())
                                    .isNotBlank()));
        }
    }

    private static List<?> incompatibilities(Schema reader, Schema writer) {
        return SchemaCompatibility.checkReaderWriterCompatibility(reader, writer)
                .getResult()
                .getIncompatibilities();
    }

    private static Stream<Schema> records(Schema schema) {
        return switch (schema.getType()) {
            case RECORD ->
                Stream.concat(Stream.of(schema), schema.getFields().stream().flatMap(field -> records(field.schema())));
            case UNION -> schema.getTypes().stream().flatMap(ReleasedSchemasTest::records);
            case ARRAY -> records(schema.getElementType());
            default -> Stream.empty();
        };
    }
}
