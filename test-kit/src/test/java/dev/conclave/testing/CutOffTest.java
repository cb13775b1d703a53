package dev.conclave.testing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.conclave.kit.blobs.LargeValues;
import dev.conclave.kit.config.DatabaseSettings;
import dev.conclave.kit.config.KafkaSettings;
import dev.conclave.kit.database.Database;
import dev.conclave.kit.database.Outbox;
import dev.conclave.kit.kafka.CompactedView;
import dev.conclave.kit.kafka.Publisher;
import dev.conclave.schemas.ControlState;
import dev.conclave.schemas.Topics;
import java.time.Duration;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.springframework.dao.DataAccessResourceFailureException;

/** What the kit does in an instance that is cut off from the broker or from Postgres, and in its neighbours. */
@Tag("server")
class CutOffTest {
    private static final Duration LONG = Duration.ofMinutes(1);
    private static final ControlState STATE = new ControlState();

    private static TestPlatform platform;
    private static KafkaSettings kafka;
    private static DatabaseSettings postgres;

    @BeforeAll
    static void start() throws Exception {
        platform = TestPlatform.create("");
        kafka = platform.platform().kafka();
        postgres = platform.platform().database().get();
    }

    @AfterAll
    static void stop() throws Exception {
        platform.close();
    }

    @Test
    void shouldGiveUpOnASilentDatabaseWhichThenFreesItsLocks() throws Exception {
        try (var link = Link.to(postgres);
                var far = Database.open(link.through(postgres), "sample", Duration.ofSeconds(2));
                var near = Database.open(postgres, "sample")) {
            assertThatThrownBy(() -> far.transactions().executeWithoutResult(_ -> {
                        assertThat(takesLock(far)).isTrue();
                        link.cut();
                        assertThat(takesLock(near)).isFalse();
                        assertThatThrownBy(() -> takesLock(far)).isInstanceOf(DataAccessResourceFailureException.class);
                    }))
                    .hasMessageContaining("commit");

            await().atMost(LONG).until(() -> takesLock(near));
        }
    }

    @Test
    void shouldLeaveTheOutboxToAnotherInstanceAndUndoNothingWithItsLateCopy() throws Exception {
        var texts = new LargeValues(platform.blobs());
        TopicProbe<ControlState> topic = platform.probe(Topics.CONTROL);
        try (var link = Link.to(kafka);
                var database = Database.open(postgres, "sample");
                var farPublisher = new Publisher(link.through(kafka), texts);
                var far = new Outbox(database, farPublisher);
                var nearPublisher = new Publisher(kafka, texts);
                var view = CompactedView.open(kafka, Topics.CONTROL)) {
            far.start();
            farPublisher.publish(Topics.CONTROL, "connected", null).join();
            link.cut();
            database.transactions().executeWithoutResult(_ -> far.add(Topics.CONTROL, "switch", STATE));
            await().atMost(LONG).until(() -> isBeingSent(database));

            try (var near = new Outbox(database, nearPublisher)) {
                near.start();
                database.transactions().executeWithoutResult(_ -> near.add(Topics.CONTROL, "switch", null));
                await().atMost(LONG).until(() -> recordsOf(topic) >= 2);
                assertThat(topic.latest()).doesNotContainKey("switch");
            }
            link.mend();
            await().atMost(LONG).until(() -> topic.latest().containsKey("switch"));

            assertThat(view.catchUp(LONG)).isTrue();
            assertThat(view.get("switch")).isEmpty();
        }
    }

    @Test
    void shouldNotTakeAViewThatIsCutOffForCurrent() throws Exception {
        platform.publish(Topics.CONTROL, "permit", STATE);
        try (var link = Link.to(kafka);
                var view = CompactedView.open(link.through(kafka), Topics.CONTROL)) {
            link.cut();
            platform.publish(Topics.CONTROL, "permit", null);

            await().atMost(LONG).until(() -> !view.isCurrent(Duration.ofMillis(100)));
            assertThat(view.get("permit")).isPresent();

            link.mend();
            assertThat(view.isCurrent(LONG)).isTrue();
            assertThat(view.get("permit")).isEmpty();
        }
    }

    private static long recordsOf(TopicProbe<ControlState> topic) {
        return topic.raw().stream()
                .filter(record -> record.key().equals("switch"))
                .count();
    }

    private static boolean takesLock(Database database) {
        return database.jdbc()
                .sql("select pg_try_advisory_xact_lock(1)")
                .query(Boolean.class)
                .single();
    }

    /** A row that a transaction has locked carries that one's id. */
    private static boolean isBeingSent(Database database) {
        return database.jdbc()
                .sql("select exists (select from outbox where xmax::text <> '0')")
                .query(Boolean.class)
                .single();
    }
}
