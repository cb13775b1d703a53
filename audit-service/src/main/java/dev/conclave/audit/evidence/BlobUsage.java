package dev.conclave.audit.evidence;

import dev.conclave.kit.config.KafkaSettings;
import dev.conclave.kit.database.Database;
import dev.conclave.kit.kafka.GroupOffsets;
import dev.conclave.kit.service.Platform;
import dev.conclave.schemas.Topics;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionException;
import org.apache.kafka.common.TopicPartition;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.kafka.listener.MessageListenerContainer;

/** Tells run-api, which deletes the blobs that runs have given up, which of them the trail no longer needs. */
public final class BlobUsage {
    private static final Duration CATCHING_UP = Duration.ofSeconds(15);

    private static final String UNUSED = """
            select sha256 from (
                select sha256 collate "default" from erased_blobs where event_id = ? union select unnest(?::text[])) as given
            where not exists (
                select from events as using_it
                where blobs is not null and blobs @> array[sha256] and not exists (
                    select from events as expiry
                    where expiry.type = 'workspace.expired' and expiry.run_id = using_it.run_id
                      and strpos(expiry.json, sha256) > 0))
            """;

    private final JdbcClient jdbc;
    private final KafkaSettings kafka;
    private final MessageListenerContainer listener;

    public BlobUsage(Database database, Platform platform, MessageListenerContainer listener) {
        this.jdbc = database.jdbc();
        this.kafka = platform.kafka();
        this.listener = listener;
    }

    /** Waits until all that the topic has now is stored: until then, a blob may have a use that no row shows. */
    public boolean catchUp() throws InterruptedException {
        long deadline = System.nanoTime() + CATCHING_UP.toNanos();
        try (var offsets = new GroupOffsets(kafka, Duration.ofSeconds(5))) {
            Map<TopicPartition, Long> ends = offsets.ends(List.of(kafka.nameOf(Topics.EVENTS)));
            while (offsets.unread(ends, listener.getGroupId()) > 0) {
                if (System.nanoTime() - deadline > 0) {
                    return false;
                }
                Thread.sleep(100);
            }
            return true;
        } catch (CompletionException brokerIsAway) {
            return false;
        }
    }

    /** Those of the blobs, and of the blobs whose rows that event erased, which no row needs. */
    public List<String> unused(String eventId, List<String> blobs) {
        return jdbc.sql(UNUSED)
                .params(eventId, blobs.toArray(String[]::new))
                .query((row, _) -> row.getString(1))
                .list();
    }

    public boolean isStored(String eventId) {
        return jdbc.sql("select exists (select from events where id = ?)")
                .param(eventId)
                .query(Boolean.class)
                .single();
    }

    public void forget(String eventId) {
        jdbc.sql("delete from erased_blobs where event_id = ?").param(eventId).update();
    }
}
