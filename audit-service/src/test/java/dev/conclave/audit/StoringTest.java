package dev.conclave.audit;

import static dev.conclave.audit.Samples.finished;
import static dev.conclave.audit.Samples.message;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.conclave.audit.store.EventWriter;
import dev.conclave.kit.config.DatabaseSettings;
import dev.conclave.kit.database.Database;
import dev.conclave.kit.kafka.BadRecordException;
import dev.conclave.kit.service.Platform;
import dev.conclave.kit.tokens.Tokens;
import dev.conclave.schemas.Event;
import dev.conclave.schemas.Topics;
import dev.conclave.testing.TestPlatform;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse.BodyHandlers;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.Statement;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** From the topic to the table and the live stream. */
@Tag("server")
class StoringTest {
    private static TestPlatform platform;
    private static RunningAudit audit;

    @BeforeAll
    static void start() throws Exception {
        platform = TestPlatform.create("");
        audit = RunningAudit.start(platform.platform());
    }

    @AfterAll
    static void stop() throws Exception {
        audit.close();
        platform.close();
    }

    @Test
    void shouldAnnounceItsAddressAndAskForTheServiceToken() throws Exception {
        String url = platform.probe(Topics.HEARTBEATS).await(_ -> true).getUrl();
        assertThat(url).startsWith("http://127.0.0.1:");

        var refused = RunningAudit.HTTP.send(
                HttpRequest.newBuilder(URI.create(audit.url() + "/api/v1/audit/events"))
                        .build(),
                BodyHandlers.ofString());

        assertThat(refused.statusCode()).isEqualTo(401);
        assertThat(refused.headers().firstValue("Content-Type")).contains("application/problem+json");
    }

    @Test
    void shouldStoreEachEventOnceAndSetAsideWhatItCannotStore() {
        Event first = message("once", "first");
        Event twin = message("once", "the same id");
        twin.setId(first.getId());
        Event longName = Samples.shellResult("once", "ls", "");
        longName.getMessage()
                .getTool()
                .setName(Stream.generate(Tokens::random).limit(500).collect(Collectors.joining()));
        Event last = Samples.agentFinished("once", "[\"\\u0000\\ud800\"]");

        List.of(first, twin, message("not a run id", "x"), longName, first, last)
                .forEach(platform::publish);

        audit.awaitRows("once", 3);
        assertThat(audit.ids("run_id=once")).containsExactly(first.getId(), longName.getId(), last.getId());
        assertThat(audit.rows("run_id=once"))
                .extracting(row -> row.get("seq").asInt())
                .containsExactly(1, 2, 3);
        assertThat(platform.probeDeadLetters().await(_ -> true)).contains("run_id");
    }

    @Test
    void shouldChainALargeBatchOrStoreNoneOfIt() {
        EventWriter writer = audit.context().getBean(EventWriter.class);
        List<Event> good = IntStream.range(0, 450)
                .mapToObj(i -> message("large", "line " + i))
                .toList();
        Event formless = Samples.agentFinished("large", "[]");
        formless.getAgentFinished().setAnswer(new Object());

        assertThatThrownBy(() -> writer.append(
                        Stream.concat(good.stream(), Stream.of(formless)).toList()))
                .isInstanceOf(BadRecordException.class);
        assertThat(audit.json("/audit/events?run_id=large").get("events")).isEmpty();
        writer.append(good);

        var verdict = audit.json("/audit/verify?run_id=large");
        assertThat(verdict.get("ok").asBoolean()).isTrue();
        assertThat(verdict.get("events").asInt()).isEqualTo(450);
    }

    @Test
    void shouldStreamFromBeforeTheFirstRowUntilTheRunHasFinished() {
        Iterator<String> stream = audit.follow("live");

        platform.publish(message("live", "two\nlines é"));
        assertThat(stream.next()).isEqualTo("id: 1");
        assertThat(stream.next() + "\n")
                .isEqualTo("data: " + audit.get("/audit/export?run_id=live").body());
        platform.publish(finished("live"));
        platform.publish(message("live", "late"));

        assertThat(stream.next()).isEqualTo("id: 2");
        assertThat(stream.next()).contains("\"run.finished\"");
        assertThat(stream).isExhausted();
    }

    @Test
    void shouldResumeAfterTheLastEventId() {
        audit.store(IntStream.range(0, 600)
                .mapToObj(i -> message("resume", "m" + i))
                .toArray(Event[]::new));
        audit.store(finished("resume"), message("resume", "late"));

        assertThat(audit.get("/runs/resume/events", "Last-Event-ID", "7")
                        .body()
                        .lines()
                        .filter(line -> line.startsWith("id:")))
                .containsExactlyElementsOf(
                        IntStream.rangeClosed(8, 601).mapToObj(i -> "id: " + i).toList());
        assertThat(audit.follow("resume", "Last-Event-ID", "601")).isExhausted();
        assertThat(audit.follow("resume", "Last-Event-ID", "9000")).isExhausted();
        assertThat(audit.get("/runs/resume/events", "Last-Event-ID", "x").body())
                .contains("400", "Last-Event-ID");
    }

    @Test
    void shouldServeOthersWhileManyClientsDoNotRead() throws IOException {
        audit.store(IntStream.range(0, 200)
                .mapToObj(_ -> message("slow", "x".repeat(60_000)))
                .toArray(Event[]::new));
        // More of them than the pool has connections.
        List<InputStream> stalled = IntStream.range(0, 12)
                .mapToObj(_ -> audit.send("/runs/slow/events", BodyHandlers.ofInputStream())
                        .body())
                .toList();

        audit.store(finished("slow"));

        assertThat(audit.follow("slow", "Last-Event-ID", "200").next()).isEqualTo("id: 201");
        assertThat(new String(stalled.getFirst().readAllBytes(), UTF_8).lines().filter(line -> line.startsWith("id:")))
                .hasSize(201);
        for (InputStream client : stalled) {
            client.close();
        }
    }

    @Test
    void shouldShareTheWorkWithASecondInstanceAndEndItsStreamsOnClosing() throws Exception {
        Platform first = platform.platform();
        Iterator<String> stream;
        try (var second = RunningAudit.start(RunningAudit.node(
                        first, "second", first.home(), first.database().get()));
                var writers = Executors.newVirtualThreadPerTaskExecutor()) {
            stream = second.follow("elsewhere");
            audit.store(message("elsewhere", "stored by the first"));
            assertThat(stream.next()).isEqualTo("id: 1");
            assertThat(stream.next()).contains("stored by the first");

            List<Event> shared = IntStream.range(0, 100)
                    .mapToObj(i -> message("both", "m" + i))
                    .toList();
            List<Future<?>> work = Stream.of(audit, second)
                    .<Future<?>>map(instance -> writers.submit(
                            () -> shared.forEach(event -> instance.store(message("both", "own"), event))))
                    .toList();
            List<String> pagedMeanwhile = audit.ids("limit=3&type=message");
            for (Future<?> writer : work) {
                writer.get();
            }

            assertThat(audit.ids("limit=1000&type=message")).startsWith(pagedMeanwhile.toArray(String[]::new));
            assertThat(audit.rows("limit=70&run_id=both"))
                    .extracting(row -> row.get("seq").asInt())
                    .containsExactlyElementsOf(
                            IntStream.rangeClosed(1, 300).boxed().toList());
        }
        await().until(() -> hasEnded(stream));
    }

    @Test
    void shouldLoseNothingWhileTheDatabaseIsAway() throws Exception {
        DatabaseSettings settings = platform.platform().database().get();
        String name = settings.url().substring(settings.url().lastIndexOf('/') + 1);
        Iterator<String> stream = audit.follow("outage");
        try (Connection admin = DriverManager.getConnection(
                        settings.url().replace("/" + name, "/postgres"), settings.user(), settings.password());
                Statement statement = admin.createStatement()) {
            statement.execute("alter database " + name + " allow_connections false");
            try {
                statement.execute(
                        "select pg_terminate_backend(pid, 5000) from pg_stat_activity where datname = '" + name + "'");
                platform.publish(message("outage", "during"));
                platform.publish(finished("outage"));
                assertThat(audit.get("/audit/events").statusCode()).isEqualTo(503);
            } finally {
                statement.execute("alter database " + name + " allow_connections true");
            }
        }

        assertThat(stream)
                .toIterable()
                .filteredOn(line -> line.startsWith("id:"))
                .containsExactly("id: 1", "id: 2");
    }

    @Test
    void shouldGoOnCountingAfterARestart() {
        Event before = message("restart", "before");
        platform.publish(before);
        audit.awaitRows("restart", 1);

        audit.close();
        platform.publish(before);
        platform.publish(message("restart", "while it was down"));
        audit = RunningAudit.start(platform.platform());

        audit.awaitRows("restart", 2);
        assertThat(audit.rows("run_id=restart"))
                .extracting(
                        row -> row.get("seq") + " " + row.at("/message/content").asString())
                .containsExactly("1 before", "2 while it was down");
    }

    /** A stream that the server's closing breaks off has ended too. */
    private static boolean hasEnded(Iterator<String> stream) {
        try {
            return !stream.hasNext();
        } catch (UncheckedIOException broken) {
            return true;
        }
    }

    @Test
    void shouldLetAWriterPassASlowOneAndShowNoCursorBeyondThat() throws Exception {
        Database database = audit.context().getBean(Database.class);
        var written = new CountDownLatch(1);
        var mayCommit = new CompletableFuture<Void>();
        CompletableFuture<Void> slow = CompletableFuture.runAsync(
                () -> database.transactions().executeWithoutResult(_ -> {
                    audit.store(message("slow-writer", "side by side"));
                    written.countDown();
                    mayCommit.join();
                }),
                Thread::startVirtualThread);
        written.await();

        try {
            audit.store(message("quick-writer", "side by side"));

            assertThat(audit.rows("run_id=quick-writer")).hasSize(1);
            assertThat(audit.rows("words=by+side")).isEmpty();
        } finally {
            mayCommit.complete(null);
        }
        slow.join();
        assertThat(audit.rows("words=by+side&limit=1"))
                .extracting(row -> row.get("run_id").asString())
                .containsExactly("slow-writer", "quick-writer");
        assertThat(audit.rows("words=by+side&limit=1&order=newest"))
                .extracting(row -> row.get("run_id").asString())
                .containsExactly("quick-writer", "slow-writer");
        assertThat(audit.json("/audit/verify").get("problems")).isEmpty();
    }

    @Test
    void shouldKeepOneChainWhenWritersMeetInARun() {
        List<Event> events = IntStream.range(0, 60)
                .mapToObj(i -> message("contested", "line " + i))
                .toList();

        IntStream.range(0, 4)
                .mapToObj(
                        _ -> CompletableFuture.runAsync(() -> events.forEach(audit::store), Thread::startVirtualThread))
                .toList()
                .forEach(CompletableFuture::join);

        List<String> ids = events.stream().map(Event::getId).toList();
        assertThat(audit.ids("run_id=contested")).isEqualTo(ids);
        assertThat(audit.ids("run_id=contested&order=newest&limit=7")).isEqualTo(ids.reversed());
        assertThat(audit.json("/audit/verify?run_id=contested").get("problems")).isEmpty();
    }
}
