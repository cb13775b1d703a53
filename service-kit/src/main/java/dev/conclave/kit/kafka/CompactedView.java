package dev.conclave.kit.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.conclave.kit.config.KafkaSettings;
import dev.conclave.schemas.Topic;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SequencedSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.stream.Collectors;
import org.apache.avro.specific.SpecificRecord;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.WakeupException;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The latest value of each key of a compacted topic, read whole and kept current by a thread of its own. */
public final class CompactedView<T extends SpecificRecord> implements AutoCloseable {
    /** The header with the id of a record that may be sent twice. Its second copy must not undo what came between. */
    public static final String ID_HEADER = "record-id";

    private static final Logger LOG = LoggerFactory.getLogger(CompactedView.class);
    private static final Duration FIRST_READ = Duration.ofMinutes(2);
    private static final Duration STILL_CURRENT = Duration.ofSeconds(1);
    private static final int IDS_REMEMBERED = 20_000;

    /** Told of each change on the view's thread, after the view shows it. It must not block. */
    public interface Listener<T> {
        void onChange(String key, @Nullable T value);
    }

    /** Chooses what a view holds of a value: all of it, a copy with less in it, or with null nothing. */
    public interface Selection<T> {
        @Nullable
        T of(String key, T value);
    }

    private record Held<T>(T value, long offset, boolean isWhole) {}

    private final Selection<T> selection;
    private final RecordFetcher fetcher;
    private final Topic<T> topic;
    private final TopicPartition partition;
    private final KafkaConsumer<String, byte[]> follower;
    private final KafkaConsumer<String, byte[]> endFinder;
    private final ReentrantLock endFinderLock = new ReentrantLock();
    private final Map<String, Held<T>> values = new ConcurrentHashMap<>();
    private final List<Listener<T>> listeners = new CopyOnWriteArrayList<>();
    private final Object progress = new Object();
    private final SequencedSet<String> recentIds = new LinkedHashSet<>();
    private long position;
    private volatile long currentAtNanos = System.nanoTime();

    private CompactedView(KafkaSettings kafka, Topic<T> topic, Selection<T> selection) {
        this.selection = selection;
        this.topic = topic;
        partition = new TopicPartition(kafka.nameOf(topic), 0);
        Map<String, Object> settings =
                kafka.client(Map.of("auto.offset.reset", "earliest", "enable.auto.commit", false));
        follower = new KafkaConsumer<>(settings, new StringDeserializer(), new ByteArrayDeserializer());
        endFinder = new KafkaConsumer<>(settings, new StringDeserializer(), new ByteArrayDeserializer());
        fetcher = new RecordFetcher(kafka, partition);
        follower.assign(List.of(partition));
        endFinder.assign(List.of(partition));
    }

    /** Returns once the view has all that the topic held. */
    public static <T extends SpecificRecord> CompactedView<T> open(KafkaSettings kafka, Topic<T> topic) {
        return open(kafka, topic, (_, value) -> value);
    }

    /** The same, for a view that has no use for all of every value. */
    public static <T extends SpecificRecord> CompactedView<T> open(
            KafkaSettings kafka, Topic<T> topic, Selection<T> selection) {
        var view = new CompactedView<>(kafka, topic, selection);
        Thread.ofPlatform().daemon().name("view-" + topic.suffix()).start(view::follow);
        if (!view.catchUp(FIRST_READ)) {
            view.close();
            throw new IllegalStateException("Could not read the topic " + kafka.nameOf(topic) + " from " + kafka);
        }
        return view;
    }

    public Optional<T> get(String key) {
        return Optional.ofNullable(values.get(key)).map(Held::value);
    }

    /**
     * The value with nothing left out, which is fetched again if the view holds less, and is then held until it changes.
     *
     * @throws KafkaException if that takes too long
     */
    public Optional<T> whole(String key, Duration patience) {
        for (Held<T> held = values.get(key); held != null; held = values.get(key)) {
            if (held.isWhole()) {
                return Optional.of(held.value());
            }
            ConsumerRecord<String, byte[]> record = fetcher.from(held.offset(), patience);
            if (record.offset() == held.offset()) {
                values.replace(key, held, new Held<>(RecordDecoder.decode(topic, record), held.offset(), true));
            } else if (!catchUp(patience) || held.equals(values.get(key))) {
                // Compaction takes a record only once its key has a later one.
                throw new KafkaException("The record of " + key + " is no longer in " + partition);
            }
        }
        return Optional.empty();
    }

    /** A copy of all entries. */
    public Map<String, T> all() {
        return values.entrySet().stream()
                .collect(Collectors.toUnmodifiableMap(
                        Map.Entry::getKey, entry -> entry.getValue().value()));
    }

    /** Adds a listener for later changes. To miss none, add it before reading {@link #all}. */
    public void addListener(Listener<T> listener) {
        listeners.add(listener);
    }

    /** Waits until the view shows all that was published before this call. False if that took too long. */
    public boolean catchUp(Duration patience) {
        long start = System.nanoTime();
        long deadline = start + patience.toNanos();
        try {
            long end = endOffset(deadline);
            synchronized (progress) {
                while (position < end && deadline - System.nanoTime() > 0) {
                    TimeUnit.NANOSECONDS.timedWait(progress, deadline - System.nanoTime());
                }
                if (position >= end && start - currentAtNanos > 0) {
                    currentAtNanos = start;
                }
                return position >= end;
            }
        } catch (TimeoutException | KafkaException e) {
            return false;
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return false;
        }
    }

    /**
     * Whether the view shows all that was published until a second ago, which it waits for if need be. A view that is
     * cut off from the broker looks like one of a quiet topic, so whoever acts on a permission in it asks this first.
     */
    public boolean isCurrent(Duration patience) {
        return System.nanoTime() - currentAtNanos < STILL_CURRENT.toNanos() || catchUp(patience);
    }

    @Override
    public void close() {
        fetcher.close();
        follower.wakeup();
        endFinder.wakeup();
        endFinderLock.lock();
        try {
            endFinder.close(CloseOptions.timeout(Duration.ZERO));
        } finally {
            endFinderLock.unlock();
        }
    }

    private long endOffset(long deadline) throws InterruptedException, TimeoutException {
        if (!endFinderLock.tryLock(deadline - System.nanoTime(), TimeUnit.NANOSECONDS)) {
            throw new TimeoutException();
        }
        try {
            Duration left = Duration.ofNanos(Math.max(1_000_000, deadline - System.nanoTime()));
            return requireNonNull(endFinder.endOffsets(List.of(partition), left).get(partition));
        } catch (IllegalStateException closed) {
            throw new KafkaException(closed);
        } finally {
            endFinderLock.unlock();
        }
    }

    private void follow() {
        while (true) {
            try {
                follower.poll(Duration.ofSeconds(1)).forEach(this::apply);
                long reached = follower.position(partition);
                synchronized (progress) {
                    position = reached;
                    progress.notifyAll();
                }
            } catch (WakeupException e) {
                follower.close(CloseOptions.timeout(Duration.ZERO));
                return;
            } catch (KafkaException e) {
                LOG.atWarn()
                        .addKeyValue("topic", partition.topic())
                        .addKeyValue("cause", e.toString())
                        .log("Could not read, and will try again");
                LockSupport.parkNanos(Duration.ofSeconds(1).toNanos());
            }
        }
    }

    private boolean isRepeat(ConsumerRecord<String, byte[]> record) {
        Header id = record.headers().lastHeader(ID_HEADER);
        boolean repeat = id != null && id.value() != null && !recentIds.add(new String(id.value(), UTF_8));
        if (recentIds.size() > IDS_REMEMBERED) {
            recentIds.removeFirst();
        }
        return repeat;
    }

    private void apply(ConsumerRecord<String, byte[]> record) {
        if (isRepeat(record)) {
            return;
        }
        T whole = null;
        try {
            whole = record.value() == null ? null : RecordDecoder.decode(topic, record);
        } catch (BadRecordException e) {
            LOG.atError()
                    .addKeyValue("topic", record.topic())
                    .addKeyValue("offset", record.offset())
                    .setCause(e)
                    .log("An unreadable record withdraws its key");
        }
        T value = whole == null ? null : selection.of(record.key(), whole);
        if (value == null) {
            values.remove(record.key());
        } else {
            values.put(record.key(), new Held<>(value, record.offset(), value.equals(whole)));
        }
        for (Listener<T> listener : listeners) {
            try {
                listener.onChange(record.key(), value);
            } catch (RuntimeException e) {
                LOG.atError()
                        .addKeyValue("topic", record.topic())
                        .addKeyValue("offset", record.offset())
                        .setCause(e)
                        .log("A listener failed");
            }
        }
    }
}
