package dev.conclave.kit.kafka;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A record that is ready for Kafka.
 *
 * @param topic the whole name
 * @param value null for a tombstone
 */
@SuppressWarnings("ArrayRecordComponent") // It is passed on, never compared.
public record EncodedRecord(String topic, @Nullable String key, byte @Nullable [] value, Map<String, String> headers) {}
