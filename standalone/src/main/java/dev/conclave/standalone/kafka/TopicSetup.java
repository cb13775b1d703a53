package dev.conclave.standalone.kafka;

import static java.util.Objects.requireNonNull;

import dev.conclave.kit.config.KafkaSettings;
import dev.conclave.schemas.Topics;
import java.io.IOException;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ExecutionException;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.CreateTopicsOptions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.InvalidConfigurationException;
import org.apache.kafka.common.errors.InvalidRequestException;
import org.apache.kafka.common.errors.PolicyViolationException;
import org.apache.kafka.common.errors.TopicExistsException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Creates the topics that are missing, and leaves the others as the operator made them, but for their retention.
 *
 * @param retention {@code kafka.retention_days}, if that is set
 */
public record TopicSetup(String prefix, Optional<Duration> retention) {
    private static final Logger LOG = LoggerFactory.getLogger(TopicSetup.class);
    private static final int EVENT_PARTITIONS = 4;
    private static final Duration USUAL_RETENTION = Duration.ofDays(30);
    private static final String RETENTION = "retention.ms";

    /** The one setting without which Conclave would be wrong, and not just wasteful. */
    private static final String CLEANUP = "cleanup.policy";

    public void createMissing(KafkaSettings kafka) throws IOException, InterruptedException {
        try (Admin admin = admin(kafka)) {
            Set<String> existing = admin.listTopics().names().get();
            List<NewTopic> missing =
                    topics().filter(topic -> !existing.contains(topic.name())).toList();
            Map<String, KafkaFuture<Void>> creations =
                    admin.createTopics(missing).values();
            for (NewTopic topic : missing) {
                if (refusalOf(requireNonNull(creations.get(topic.name()))).isPresent()) {
                    createWithoutRefusedSettings(admin, topic);
                }
            }
        } catch (ExecutionException e) {
            throw new IOException(
                    "Could not set up the topics on " + kafka + ": " + e.getCause()
                            + ". Check kafka.bootstrap_servers and kafka.properties.",
                    e);
        }
    }

    /** Gives the topics that hold history the retention that the operator has set, if any. */
    public void applyRetention(KafkaSettings kafka) throws IOException, InterruptedException {
        if (retention.isEmpty()) {
            return;
        }
        var wanted = new ConfigEntry(RETENTION, millis(retention.get()));
        List<ConfigResource> histories = Topics.ALL.stream()
                .filter(topic -> !topic.compacted())
                .map(topic -> new ConfigResource(ConfigResource.Type.TOPIC, topic.name(prefix)))
                .toList();
        try (Admin admin = admin(kafka)) {
            Collection<AlterConfigOp> change = List.of(new AlterConfigOp(wanted, AlterConfigOp.OpType.SET));
            admin.incrementalAlterConfigs(histories.stream().collect(Collectors.toMap(topic -> topic, _ -> change)))
                    .all()
                    .get();
        } catch (ExecutionException e) {
            throw new IOException(
                    "Could not apply kafka.retention_days on " + kafka + ": " + e.getCause()
                            + ". Allow run-api to alter the topics' configuration, or remove the key and set "
                            + RETENTION + " yourself.",
                    e);
        }
    }

    /** Every topic as it would be created. */
    public Stream<NewTopic> topics() {
        Map<String, String> history = Map.of(RETENTION, millis(retention.orElse(USUAL_RETENTION)));
        // Only closed segments are compacted, so they are closed often: every service reads these topics whole.
        Map<String, String> state = Map.of(
                CLEANUP,
                "compact",
                "segment.ms",
                millis(Duration.ofMinutes(10)),
                "delete.retention.ms",
                millis(Duration.ofDays(1)));
        // A dead letter is a record of the largest size that its topic took, and then some headers.
        Map<String, String> deadLetters = Map.of(RETENTION, "-1", "max.message.bytes", Integer.toString(4 << 20));
        return Stream.concat(
                Topics.ALL.stream()
                        .map(topic -> topic(
                                topic.name(prefix),
                                topic.equals(Topics.EVENTS) ? EVENT_PARTITIONS : 1,
                                topic.compacted() ? state : history)),
                Stream.of(topic(prefix + Topics.DEAD_LETTERS, 1, deadLetters)));
    }

    /** Serverless brokers fix some settings themselves, and each has its own list, so the broker is asked about each. */
    private static void createWithoutRefusedSettings(Admin admin, NewTopic topic)
            throws InterruptedException, ExecutionException, IOException {
        var accepted = new HashMap<>(topic.configs());
        accepted.keySet().retainAll(Set.of(CLEANUP));
        var refused = new TreeSet<String>();
        for (Map.Entry<String, String> setting : topic.configs().entrySet()) {
            var tried = new HashMap<>(accepted);
            tried.put(setting.getKey(), setting.getValue());
            if (create(admin, topic, tried, true).isPresent()) {
                refused.add(setting.getKey());
            } else {
                accepted = tried;
            }
        }
        Optional<String> refusal = create(admin, topic, accepted, false);
        if (refusal.isPresent()) {
            throw new IOException("The broker refuses the topic " + topic.name() + " even with the settings " + accepted
                    + ": " + refusal.get() + ". Create it by hand; 'conclave topics' lists what it needs.");
        }
        LOG.atWarn()
                .addKeyValue("topic", topic.name())
                .addKeyValue("settings", refused)
                .log("The broker refused some settings of a topic, and uses its own");
    }

    private static Optional<String> create(Admin admin, NewTopic topic, Map<String, String> settings, boolean trial)
            throws InterruptedException, ExecutionException {
        return refusalOf(admin.createTopics(
                        List.of(topic(topic.name(), topic.numPartitions(), settings)),
                        new CreateTopicsOptions().validateOnly(trial))
                .all());
    }

    /** The broker's objection to the topic as it was asked for. */
    private static Optional<String> refusalOf(KafkaFuture<Void> creation)
            throws InterruptedException, ExecutionException {
        try {
            creation.get();
            return Optional.empty();
        } catch (ExecutionException e) {
            Throwable cause = e.getCause();
            if (cause instanceof PolicyViolationException
                    || cause instanceof InvalidConfigurationException
                    || cause instanceof InvalidRequestException) {
                return Optional.of(String.valueOf(cause.getMessage()));
            }
            if (cause instanceof TopicExistsException) {
                return Optional.empty(); // Another node was quicker.
            }
            throw e;
        }
    }

    private static Admin admin(KafkaSettings kafka) {
        return Admin.create(kafka.client(Map.of("default.api.timeout.ms", 30_000)));
    }

    private static NewTopic topic(String name, int partitions, Map<String, String> settings) {
        return new NewTopic(name, Optional.of(partitions), Optional.empty()).configs(settings);
    }

    private static String millis(Duration duration) {
        return Long.toString(duration.toMillis());
    }
}
