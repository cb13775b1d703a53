package dev.conclave.schemas;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.avro.Schema;
import org.apache.avro.specific.SpecificData;

/** Every schema that a release has written, by id. The ids come from {@code schemas/released} and never change. */
public final class SchemaIndex {
    private static final List<SchemaVersion> VERSIONS = withCurrent(released());

    private SchemaIndex() {}

    public static List<SchemaVersion> all() {
        return VERSIONS;
    }

    public static Optional<SchemaVersion> byId(int id) {
        return VERSIONS.stream().filter(version -> version.id() == id).findFirst();
    }

    public static Optional<SchemaVersion> byFingerprint(String fingerprint) {
        return VERSIONS.stream()
                .filter(version -> version.fingerprint().equals(fingerprint))
                .findFirst();
    }

    /** The versions of the topic's record, the oldest first. */
    public static List<SchemaVersion> versionsOf(Topic<?> topic) {
        return VERSIONS.stream()
                .filter(version ->
                        version.schema().getFullName().equals(topic.type().getName()))
                .toList();
    }

    static List<SchemaVersion> released() {
        return resource("index.tsv")
                .lines()
                .filter(line -> !line.startsWith("#"))
                .map(line -> line.split("\t", -1))
                .map(row -> SchemaVersion.of(
                        Integer.parseInt(row[0]),
                        Integer.parseInt(row[2]),
                        new Schema.Parser().parse(resource(row[0] + ".avsc"))))
                .toList();
    }

    /** A schema under development takes the next id, which {@code make schemas} then writes down. */
    private static List<SchemaVersion> withCurrent(List<SchemaVersion> released) {
        var versions = new ArrayList<>(released);
        for (Topic<?> topic : Topics.ALL) {
            Schema current = SpecificData.get().getSchema(topic.type());
            String fingerprint = SchemaVersion.fingerprintOf(current);
            List<SchemaVersion> earlier = released.stream()
                    .filter(version -> version.schema().getFullName().equals(current.getFullName()))
                    .toList();
            if (earlier.stream().noneMatch(version -> version.fingerprint().equals(fingerprint))) {
                versions.add(SchemaVersion.of(versions.size() + 1, earlier.size() + 1, withoutJavaHints(current)));
            }
        }
        return List.copyOf(versions);
    }

    /** The code generator marks each string for Java, which is no part of the contract. */
    private static Schema withoutJavaHints(Schema schema) {
        return new Schema.Parser()
                .parse(schema.toString()
                        .replace("{\"type\":\"string\",\"avro.java.string\":\"String\"}", "\"string\"")
                        .replace(",\"avro.java.string\":\"String\"", ""));
    }

    private static String resource(String name) {
        try (InputStream in = requireNonNull(SchemaIndex.class.getResourceAsStream("released/" + name), name)) {
            return new String(in.readAllBytes(), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException("Could not read the released schema " + name, e);
        }
    }
}
