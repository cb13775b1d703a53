package dev.conclave.schemas;

import org.apache.avro.specific.SpecificRecord;

/**
 * A Kafka topic and the record that it carries.
 *
 * @param suffix its name without the prefix
 * @param compacted whether it holds the latest state of each key, and not a history
 */
public record Topic<T extends SpecificRecord>(String suffix, Class<T> type, boolean compacted) {
    /** The prefix of every topic, unless {@code kafka.topic_prefix} sets another. */
    public static final String DEFAULT_PREFIX = "conclave.";

    public String name(String prefix) {
        return prefix + suffix;
    }

    /** The subject of its values in a schema registry. */
    public String subject(String prefix) {
        return name(prefix) + "-value";
    }
}
