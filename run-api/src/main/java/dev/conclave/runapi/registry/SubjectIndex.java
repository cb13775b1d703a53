package dev.conclave.runapi.registry;

import dev.conclave.schemas.SchemaIndex;
import dev.conclave.schemas.SchemaVersion;
import dev.conclave.schemas.Topic;
import dev.conclave.schemas.Topics;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.avro.Schema;
import org.apache.avro.SchemaCompatibility;
import org.apache.avro.SchemaNormalization;

/** What the registry holds. Each method throws {@link RegistryException} where Confluent's registry would refuse. */
final class SubjectIndex {
    private final Map<String, List<SchemaVersion>> versions = new LinkedHashMap<>();

    SubjectIndex(String topicPrefix) {
        for (Topic<?> topic : Topics.PUBLIC) {
            versions.put(topic.subject(topicPrefix), SchemaIndex.versionsOf(topic));
        }
    }

    List<String> names() {
        return List.copyOf(versions.keySet());
    }

    /** The oldest first. */
    List<SchemaVersion> versions(String subject) {
        List<SchemaVersion> found = versions.get(subject);
        if (found == null) {
            throw new RegistryException(
                    RegistryException.SUBJECT_NOT_FOUND,
                    "Subject '" + subject + "' not found. The subjects are " + String.join(", ", names()) + ".");
        }
        return found;
    }

    SchemaVersion version(String subject, String version) {
        if (version.equals("latest") || version.equals("-1")) {
            return versions(subject).getLast();
        }
        if (!version.matches("[1-9][0-9]{0,8}")) {
            throw new RegistryException(
                    RegistryException.INVALID_VERSION,
                    "'" + version + "' is no version. Give a number from 1, or 'latest'.");
        }
        return versions(subject).stream()
                .filter(known -> known.version() == Integer.parseInt(version))
                .findFirst()
                .orElseThrow(() -> new RegistryException(
                        RegistryException.VERSION_NOT_FOUND, "Version " + version + " not found."));
    }

    /** The schema of that id, and its subject. */
    Map.Entry<String, SchemaVersion> byId(String id) {
        return names().stream()
                .flatMap(subject -> versions(subject).stream().map(version -> Map.entry(subject, version)))
                .filter(entry -> Integer.toString(entry.getValue().id()).equals(id))
                .findFirst()
                .orElseThrow(() ->
                        new RegistryException(RegistryException.SCHEMA_NOT_FOUND, "Schema " + id + " not found."));
    }

    /** The version that differs from the schema at most in docs, defaults, properties and the spelling of names. */
    Optional<SchemaVersion> equivalent(String subject, Schema schema) {
        String canonical = SchemaNormalization.toParsingForm(schema);
        return versions(subject).stream()
                .filter(known ->
                        SchemaNormalization.toParsingForm(known.schema()).equals(canonical))
                .findFirst();
    }

    /** Succeeds only for what is there already. */
    SchemaVersion register(String subject, Schema schema) {
        if (!versions.containsKey(subject)) {
            throw readOnly("Its subjects are " + String.join(", ", names()) + ".");
        }
        return equivalent(subject, schema).orElseThrow(() -> {
            String fix = "Use the latest version of " + subject + ".";
            Schema latest = versions(subject).getLast().schema();
            return SchemaCompatibility.checkReaderWriterCompatibility(latest, schema)
                            .getResult()
                            .getIncompatibilities()
                            .isEmpty()
                    ? readOnly(fix)
                    : new RegistryException(
                            RegistryException.INCOMPATIBLE,
                            "The schema is incompatible with " + latest.getFullName() + ". " + fix);
        });
    }

    static RegistryException readOnly(String fix) {
        return new RegistryException(
                RegistryException.NOT_PERMITTED,
                "This registry is in read-only mode: it holds only Conclave's own schemas. " + fix);
    }
}
