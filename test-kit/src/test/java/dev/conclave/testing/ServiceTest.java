package dev.conclave.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.conclave.kit.blobs.LargeValues;
import dev.conclave.kit.database.Database;
import dev.conclave.kit.database.Outbox;
import dev.conclave.kit.events.EventFactory;
import dev.conclave.kit.kafka.BadRecordException;
import dev.conclave.kit.kafka.EncodedRecord;
import dev.conclave.kit.kafka.Publisher;
import dev.conclave.kit.kafka.Subscriptions;
import dev.conclave.kit.sandboxes.GrantView;
import dev.conclave.kit.service.Platform;
import dev.conclave.kit.service.Service;
import dev.conclave.kit.tokens.Tokens;
import dev.conclave.schemas.Assignment;
import dev.conclave.schemas.Candidate;
import dev.conclave.schemas.Event;
import dev.conclave.schemas.EventTypes;
import dev.conclave.schemas.Grant;
import dev.conclave.schemas.LargeValue;
import dev.conclave.schemas.Policy;
import dev.conclave.schemas.RunRequest;
import dev.conclave.schemas.SynthesisRequested;
import dev.conclave.schemas.Topics;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.kafka.listener.MessageListenerContainer;

/** The kit's Kafka and Postgres parts, together in a service on a real broker and database. */
@Tag("server")
class ServiceTest {
    private static final List<String> HANDLED = new CopyOnWriteArrayList<>();
    private static final AtomicInteger OUTAGES = new AtomicInteger();
    private static final EventFactory EVENTS = new EventFactory("test", Clock.systemUTC());
    private static final Service<String> SERVICE = new Service<>(
            "sample",
            Sample.class,
            Set.of("greeting"),
            (_, root) -> root.get("greeting").text(),
            (_, _) -> Map.of());

    private static TestPlatform platform;
    private static ConfigurableApplicationContext context;

    static class Sample {
        @Bean
        Database database(Platform platform) {
            return Database.open(platform.database().get(), "sample");
        }

        @Bean
        Outbox outbox(Database database, Publisher publisher) {
            return new Outbox(database, publisher);
        }

        @Bean
        MessageListenerContainer requests(Subscriptions subscriptions) {
            return subscriptions.listen(Topics.RUN_REQUESTS, "sample", batch -> {
                if (OUTAGES.getAndUpdate(left -> Math.max(0, left - 1)) > 0) {
                    throw new ClassCastException("an outage, of a kind that Spring would skip");
                }
                if (batch.stream()
                        .anyMatch(delivery -> delivery.value().getRunFile().equals("refused"))) {
                    throw new BadRecordException("refused by the handler");
                }
                batch.forEach(delivery -> HANDLED.add(delivery.value().getRunFile()));
            });
        }
    }

    @BeforeAll
    static void start() throws Exception {
        platform = TestPlatform.create("greeting: hello");
        context = platform.start(SERVICE);
    }

    @AfterAll
    static void stop() throws Exception {
        platform.close();
    }

    @Test
    void shouldSetBadRecordsAsideAndRetryThroughAnOutage() {
        String topic = platform.platform().kafka().nameOf(Topics.RUN_REQUESTS);
        TopicProbe<String> deadLetters = platform.probeDeadLetters();
        OUTAGES.set(3);

        request("first");
        platform.send(new EncodedRecord(topic, "k", "text".getBytes(UTF_8), Map.of()));
        platform.send(new EncodedRecord(topic, "k", new byte[] {0, 0, 0, 9, 9, 1}, Map.of()));
        request("refused");
        request("last");

        await().atMost(Duration.ofMinutes(1)).until(() -> HANDLED.contains("last"));
        assertThat(HANDLED).containsExactly("first", "last");
        assertThat(deadLetters.all())
                .containsExactly(
                        "The value is not in the Confluent wire format",
                        "The schema with id 2313 is no known version of RunRequest",
                        "refused by the handler");
        assertThat(deadLetters.raw().getFirst().value()).asString(UTF_8).isEqualTo("text");
    }

    @Test
    void shouldSendOnlyWhatACommittedTransactionAdded() {
        Database database = context.getBean(Database.class);
        Outbox outbox = context.getBean(Outbox.class);
        TopicProbe<Event> events = platform.probe(Topics.EVENTS);

        database.transactions().executeWithoutResult(transaction -> {
            outbox.add(EVENTS.ofRun("outbox", "rolled.back", ""));
            transaction.setRollbackOnly();
        });
        database.transactions()
                .executeWithoutResult(_ ->
                        IntStream.range(0, 250).forEach(i -> outbox.add(EVENTS.ofRun("outbox", "n" + i, ""))));

        events.await(event -> event.getType().equals("n249"));
        assertThat(events.all().stream()
                        .filter(event -> event.getRunId().equals("outbox"))
                        .map(Event::getType))
                .containsExactlyElementsOf(
                        IntStream.range(0, 250).mapToObj(i -> "n" + i).toList());
    }

    @Test
    void shouldFitARecordWithManyLargeTextsAndKeepThemWhole() {
        List<Candidate> candidates = IntStream.range(0, 40)
                .mapToObj(i -> Candidate.newBuilder()
                        .setAgent("a" + i)
                        .setStatus("succeeded")
                        .setAnswer(i + "é".repeat(30_000))
                        .build())
                .toList();
        Event event = EVENTS.ofRun("large", EventTypes.SYNTHESIS_REQUESTED, "1");
        event.setSynthesisRequested(new SynthesisRequested(1, "voting", "a\0b", candidates, false, List.of()));

        platform.publish(event);

        SynthesisRequested read = platform.probe(Topics.EVENTS)
                .await(e -> e.getRunId().equals("large"))
                .getSynthesisRequested();
        assertThat(read.getTask()).isEqualTo("a\uFFFDb");
        assertThat(read.getCandidates().get(7).getAnswer()).isInstanceOf(LargeValue.class);
        assertThat(new LargeValues(platform.blobs())
                        .whole(read.getCandidates().get(7).getAnswer()))
                .isEqualTo(7 + "é".repeat(30_000));
    }

    @Test
    void shouldHonourAGrantOnlyUntilItLapsesOrIsWithdrawn() {
        try (var grants = new GrantView(platform.platform().kafka(), Clock.systemUTC())) {
            var changes = new CopyOnWriteArrayList<String>();
            grants.addListener((_, grant) -> changes.add(grant == null ? "withdrawn" : "written"));

            grant("live", Instant.now().plusSeconds(600));
            grant("lapsed", Instant.now().minusSeconds(1));
            assertThat(grants.ofToken("live")).isPresent();
            assertThat(grants.ofToken("lapsed")).isEmpty();

            platform.publish(Topics.GRANTS, Tokens.sha256("live"), null);
            assertThat(grants.ofToken("unknown")).isEmpty();
            assertThat(grants.ofToken("live")).isEmpty();
            assertThat(changes).containsExactly("written", "written", "withdrawn");
        }
    }

    @Test
    void shouldAnnounceTheService() {
        assertThat(platform.probe(Topics.HEARTBEATS).await(_ -> true).getService())
                .isEqualTo("sample");
    }

    private static void request(String text) {
        platform.publish(Topics.RUN_REQUESTS, "k", new RunRequest(null, text));
    }

    private static void grant(String token, Instant expiry) {
        Policy policy = Policy.newBuilder()
                .setProfile("default")
                .setNetworkMode("private")
                .build();
        Assignment assignment = Assignment.newBuilder()
                .setDriver("command")
                .setEnvironment("sandbox")
                .setTask("t")
                .setMaxTurns(1)
                .build();
        platform.publish(
                Topics.GRANTS,
                Tokens.sha256(token),
                Grant.newBuilder()
                        .setTokenSha256(Tokens.sha256(token))
                        .setRunId("run")
                        .setAgent("agent")
                        .setAttempt(1)
                        .setPolicy(policy)
                        .setAssignment(assignment)
                        .setExpiresAt(expiry)
                        .build());
    }
}
