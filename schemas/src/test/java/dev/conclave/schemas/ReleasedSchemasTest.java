package dev.conclave.schemas;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.apache.avro.SchemaCompatibility;
import org.apache.avro.SchemaFormatter;
import org.apache.avro.specific.SpecificData;
import org.junit.jupiter.api.Test;

/** Holds the schemas to the promise that whatever any release wrote, every other release can read. */
class ReleasedSchemasTest {
    /** {@code make schemas} sets the property, and then this writes what is missing. */
    @Test
    void shouldHaveReleasedEveryCurrentSchema() throws IOException {
        List<SchemaVersion> unreleased = SchemaIndex.all()
                .subList(SchemaIndex.released().size(), SchemaIndex.all().size());
        if (!Boolean.getBoolean("schemas.release")) {
            assertThat(unreleased)
                    .extracting(version -> version.schema().getName())
                    .as("changed schemas, which 'make schemas' adds to schemas/released")
                    .isEmpty();
            return;
        }
        assertAllCompatible();
        for (SchemaVersion version : unreleased) {
            Files.writeString(
                    Path.of("released", version.id() + ".avsc"),
                    SchemaFormatter.format("json/pretty", version.schema()) + "\n");
            Files.writeString(Path.of("released/index.tsv"), rowOf(version) + "\n", StandardOpenOption.APPEND);
        }
    }

    @Test
    void shouldNeverChangeAReleasedSchema() throws IOException {
        assertThat(Files.readAllLines(Path.of("released/index.tsv")))
                .containsAll(SchemaIndex.released().stream()
                        .map(ReleasedSchemasTest::rowOf)
                        .toList());
    }

    /** A fingerprint leaves defaults out, so dropping one makes no new version. */
    @Test
    void shouldReadEveryVersionWithTheGeneratedClasses() {
        for (Topic<?> topic : Topics.ALL) {
            Schema current = SpecificData.get().getSchema(topic.type());
            assertThat(SchemaIndex.all())
                    .filteredOn(version -> version.schema().getFullName().equals(current.getFullName()))
                    .isNotEmpty()
                    .allSatisfy(version -> assertThat(incompatibilities(current, version.schema()))
                            .isEmpty());
        }
    }

    @Test
    void shouldKeepEveryVersionReadableByEveryOther() {
        assertAllCompatible();
    }

    private static void assertAllCompatible() {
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

    private static String rowOf(SchemaVersion version) {
        return version.id() + "\t" + version.schema().getName() + "\t" + version.version() + "\t"
                + version.fingerprint();
    }

    private static List<?> incompatibilities(Schema reader, Schema writer) {
        return SchemaCompatibility.checkReaderWriterCompatibility(reader, writer)
                .getResult()
                .getIncompatibilities();
    }

    static Stream<Schema> records(Schema schema) {
        return switch (schema.getType()) {
            case RECORD ->
                Stream.concat(Stream.of(schema), schema.getFields().stream().flatMap(field -> records(field.schema())));
            case UNION -> schema.getTypes().stream().flatMap(ReleasedSchemasTest::records);
            case ARRAY -> records(schema.getElementType());
            default -> Stream.empty();
        };
    }
}
