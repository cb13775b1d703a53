package dev.conclave.standalone.monitoring;

import static java.util.Objects.requireNonNull;

import dev.conclave.kit.config.KafkaSettings;
import dev.conclave.kit.kafka.GroupOffsets;
import dev.conclave.kit.metrics.Readings;
import io.prometheus.metrics.core.metrics.Gauge;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import org.springframework.kafka.listener.MessageListenerContainer;

/**
 * The lag of this process's consumer groups, and the dead letters. It asks the broker, since a consumer that is stuck
 * fetches nothing and so would not see its own lag grow.
 */
public record ConsumerGauges(KafkaSettings kafka, List<MessageListenerContainer> listeners)
        implements Consumer<Readings> {
    @Override
    public void accept(Readings readings) {
        if (listeners.isEmpty()) {
            return;
        }
        try (var offsets = new GroupOffsets(kafka, Duration.ofSeconds(2))) {
            readings.gauge("conclave_dead_letters", "Records in the topic of dead letters.")
                    .set((double) offsets.unread(offsets.ends(List.of(kafka.deadLetters())), null));
            Gauge lag = readings.gauge("conclave_consumer_lag", "Records that a group has yet to commit.", "group");
            for (MessageListenerContainer listener : listeners) {
                String group = requireNonNull(listener.getGroupId());
                List<String> topics =
                        List.of(requireNonNull(listener.getContainerProperties().getTopics()));
                lag.labelValues(labelOf(group)).set((double) offsets.unread(offsets.ends(topics), group));
            }
        }
    }

    /** Without the prefix, and without the id of the trail that ends the audit service's. */
    private String labelOf(String group) {
        return group.substring(kafka.topicPrefix().length()).replaceFirst("-[0-9a-f-]{36}$", "");
    }
}
