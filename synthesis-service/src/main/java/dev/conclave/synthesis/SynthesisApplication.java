package dev.conclave.synthesis;

import dev.conclave.kit.blobs.LargeValues;
import dev.conclave.kit.events.EventFactory;
import dev.conclave.kit.kafka.Publisher;
import dev.conclave.kit.kafka.Subscriptions;
import dev.conclave.kit.service.Service;
import dev.conclave.schemas.Topics;
import java.util.Map;
import java.util.Set;
import org.springframework.context.annotation.Bean;
import org.springframework.kafka.listener.MessageListenerContainer;

/** The synthesis service. */
public final class SynthesisApplication {
    /** It has none: all that a strategy needs comes with the request. */
    public record Settings() {}

    public static final Service<Settings> SERVICE = new Service<>(
            "synthesis-service", SynthesisApplication.class, Set.of(), (_, _) -> new Settings(), (_, _) -> Map.of());

    @Bean
    MessageListenerContainer requests(
            Subscriptions subscriptions, Publisher publisher, EventFactory events, LargeValues largeValues) {
        var rounds = new SynthesisConsumer(publisher, events, largeValues);
        return subscriptions.listen(Topics.EVENTS, "synthesis", SynthesisConsumer::pick, rounds::answer);
    }
}
