package dev.conclave.kit.database;

import dev.conclave.kit.blobs.BlobReferences;
import dev.conclave.kit.kafka.CompactedView;
import dev.conclave.kit.kafka.EncodedRecord;
import dev.conclave.kit.kafka.Publisher;
import dev.conclave.kit.loop.BackgroundLoop;
import dev.conclave.kit.text.Json;
import dev.conclave.schemas.Event;
import dev.conclave.schemas.Topic;
import dev.conclave.schemas.Topics;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.apache.avro.specific.SpecificRecord;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import tools.jackson.core.type.TypeReference;

/**
 * Records that reach Kafka if and only if their transaction commits: at least once, and in order where the
 * transactions were ordered by a lock. The commit wakes the sender. An instance that is cut off from Kafka leaves its
 * rows to the others, so its own copies may arrive long after theirs: each carries an id, by which a {@link
 * CompactedView} knows it. The service's first migration makes the table:
 *
 * <pre>
 * create table outbox (id bigint generated always as identity primary key,
 *     topic text not null, key text not null, value bytea, headers text not null);
 * </pre>
 */
public final class Outbox extends BackgroundLoop {
    private static final Logger LOG = LoggerFactory.getLogger(Outbox.class);
    private static final int BATCH = 200;
    private static final int BATCH_BYTES = 8 << 20;

    /** How soon a failed send, or what a dead instance left, is tried. */
    private static final Duration SWEEP = Duration.ofSeconds(2);

    /** How long the rows stay locked for a broker that does not answer. */
    private static final Duration KAFKA_PATIENCE = Duration.ofSeconds(5);

    private record Row(long id, EncodedRecord record) {}

    private final Database database;
    private final Publisher publisher;
    private volatile BiConsumer<String, Set<String>> blobListener = (_, _) -> {};

    /** The answer to the last batch. Only the sender uses it. */
    private CompletableFuture<Void> outstanding = CompletableFuture.completedFuture(null);

    public Outbox(Database database, Publisher publisher) {
        super("outbox", SWEEP, SWEEP);
        this.database = database;
        this.publisher = publisher;
    }

    /** Has the listener told, in the transaction of a record, of its key and the blobs that it refers to. */
    public void onBlobs(BiConsumer<String, Set<String>> listener) {
        blobListener = listener;
    }

    public void add(Event event) {
        add(Topics.EVENTS, event.getRunId(), event);
    }

    /** Adds the value, or a tombstone for null, to the current transaction. */
    public <T extends SpecificRecord> void add(Topic<T> topic, String key, @Nullable T value) {
        TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
            @Override
            public void afterCommit() {
                wake();
            }
        });
        EncodedRecord record = publisher.encode(topic, key, value);
        Set<String> blobs = value == null ? Set.of() : BlobReferences.in(value);
        if (!blobs.isEmpty()) {
            blobListener.accept(key, blobs);
        }
        var headers = new LinkedHashMap<>(record.headers());
        if (topic.compacted()) {
            headers.put(CompactedView.ID_HEADER, UUID.randomUUID().toString());
        }
        database.jdbc()
                .sql("insert into outbox (topic, key, value, headers) values (?, ?, ?, ?)")
                .param(record.topic())
                .param(key)
                .param(record.value())
                .param(Json.MAPPER.writeValueAsString(headers))
                .update();
    }

    /** It runs until it is closed, since the beans that use it may add records while they close. */
    @Override
    public void stop() {}

    @Override
    protected void pass() {
        if (outstanding.isDone()) {
            database.transactions().executeWithoutResult(_ -> sendBatch());
        }
    }

    /** Sends what is waiting, if that is quick. The rest stays in the table for the next start. */
    @Override
    protected void lastPass() {
        pass();
    }

    @Override
    protected void warn(Exception cause, int inARow) {
        LOG.warn("Could not empty the outbox, and will keep trying", cause);
    }

    private void sendBatch() {
        // The row locks make a second instance wait, so that records leave in order.
        List<Row> rows = database.jdbc()
                .sql("""
                        with locked as (select * from outbox order by id limit ? for update)
                        select id, topic, key, value, headers
                        from (select *, coalesce(sum(length(value)) over (order by id), 0) as bytes from locked) as sized
                        where bytes <= ? order by id""")
                .params(BATCH, BATCH_BYTES)
                .query((row, _) -> new Row(
                        row.getLong("id"),
                        new EncodedRecord(
                                row.getString("topic"),
                                row.getString("key"),
                                row.getBytes("value"),
                                Json.MAPPER.readValue(
                                        row.getString("headers"), new TypeReference<Map<String, String>>() {}))))
                .list();
        if (rows.isEmpty()) {
            return;
        }
        var acknowledgements = new ArrayList<CompletableFuture<Void>>();
        for (Row row : rows) {
            CompletableFuture<Void> acknowledged = publisher.send(row.record());
            acknowledgements.add(acknowledged);
            if (acknowledged.isCompletedExceptionally()) {
                break; // No later record may overtake one that the producer refused.
            }
        }
        outstanding = CompletableFuture.allOf(acknowledgements.toArray(CompletableFuture<?>[]::new));
        outstanding
                .copy()
                .orTimeout(KAFKA_PATIENCE.toMillis(), TimeUnit.MILLISECONDS)
                .join();
        // The next batch need not wait for the disk: a removal that a crash undoes only has its records sent again.
        database.jdbc()
                .sql("""
                        with sent as (delete from outbox where id = any (?))
                        select set_config('synchronous_commit', 'off', true)""")
                .param(rows.stream().mapToLong(Row::id).toArray())
                .query()
                .singleRow();
        long bytes = rows.stream()
                .flatMap(row -> Stream.ofNullable(row.record().value()))
                .mapToLong(value -> value.length)
                .sum();
        if (rows.size() == BATCH || bytes > BATCH_BYTES - Publisher.MAX_RECORD_BYTES) {
            wake();
        }
    }
}
