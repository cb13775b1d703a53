package dev.conclave.kit.kafka;

import org.jspecify.annotations.Nullable;

/** A decoded record, and where it stands in its topic. */
public record Delivery<T>(@Nullable String key, T value, int partition, long offset) {}
