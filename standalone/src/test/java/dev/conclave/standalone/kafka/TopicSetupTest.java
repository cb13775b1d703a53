package dev.conclave.standalone.kafka;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.conclave.embedded.EmbeddedBroker;
import dev.conclave.kit.config.KafkaSettings;
import dev.conclave.schemas.Topics;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.PolicyViolationException;
import org.apache.kafka.server.policy.CreateTopicPolicy;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** On a real broker with a policy like a serverless one's. */
@Tag("server")
public class TopicSetupTest {
    private static EmbeddedBroker broker;

    /** The broker makes one of these. */
    public static class Serverless implements CreateTopicPolicy {
        @Override
        public void validate(RequestMetadata request) {
            for (String fixed : List.of("segment.ms", "delete.retention.ms", "max.message.bytes")) {
                if (request.configs().containsKey(fixed)) {
                    throw new PolicyViolationException("cannot set " + fixed);
                }
            }
            if (request.topic().startsWith("plain.") && request.configs().containsKey("cleanup.policy")) {
                throw new PolicyViolationException("compaction is not in your plan");
            }
        }

        @Override
        public void configure(Map<String, ?> settings) {}

        @Override
        public void close() {}
    }

    @BeforeAll
    static void start(@TempDir Path folder) throws Exception {
        broker = EmbeddedBroker.start(
                folder, "made-up", Map.of("create.topic.policy.class.name", Serverless.class.getName()));
    }

    @AfterAll
    static void stop() {
        broker.close();
    }

    @Test
    void shouldLeaveOutOnlyWhatTheBrokerRefuses() throws Exception {
        new TopicSetup("a.", Optional.empty()).createMissing(kafka("a."));

        awaitSetting(Topics.CONTROL.name("a."), "cleanup.policy", "compact");
        awaitSetting("a." + Topics.DEAD_LETTERS, "retention.ms", "-1");
        awaitSetting(Topics.EVENTS.name("a."), "retention.ms", "2592000000");
    }

    @Test
    void shouldNotDoWithoutCompaction() {
        assertThatThrownBy(() -> new TopicSetup("plain.", Optional.empty()).createMissing(kafka("plain.")))
                .hasMessageContainingAll("cleanup.policy=compact", "compaction is not in your plan", "conclave topics")
                .hasMessageNotContaining("bootstrap_servers");
    }

    @Test
    void shouldChangeTheRetentionOfExistingTopicsOnlyWhenItIsSet() throws Exception {
        new TopicSetup("b.", Optional.of(Duration.ofDays(9))).createMissing(kafka("b."));
        new TopicSetup("b.", Optional.empty()).applyRetention(kafka("b."));
        awaitSetting(Topics.EVENTS.name("b."), "retention.ms", "777600000");

        new TopicSetup("b.", Optional.of(Duration.ofDays(1))).applyRetention(kafka("b."));

        awaitSetting(Topics.EVENTS.name("b."), "retention.ms", "86400000");
        awaitSetting(Topics.RUN_REQUESTS.name("b."), "retention.ms", "86400000");
    }

    private static KafkaSettings kafka(String prefix) {
        return KafkaSettings.of(broker.bootstrapServers(), broker.clientProperties(), prefix);
    }

    private static void awaitSetting(String topic, String setting, String value) {
        var resource = new ConfigResource(ConfigResource.Type.TOPIC, topic);
        try (Admin admin = Admin.create(kafka("").client(Map.of()))) {
            await().atMost(Duration.ofSeconds(30))
                    .ignoreExceptions()
                    .untilAsserted(() -> assertThat(admin.describeConfigs(List.of(resource))
                                    .all()
                                    .get()
                                    .get(resource)
                                    .get(setting)
                                    .value())
                            .isEqualTo(value));
        }
    }
}
