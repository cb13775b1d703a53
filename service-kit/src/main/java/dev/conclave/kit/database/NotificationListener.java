package dev.conclave.kit.database;

import dev.conclave.kit.config.DatabaseSettings;
import dev.conclave.kit.loop.BackgroundLoop;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;
import org.postgresql.PGNotification;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Wakes whoever watches a key when any instance notifies a channel of Postgres with that key. */
public abstract class NotificationListener extends BackgroundLoop {
    private static final Logger LOG = LoggerFactory.getLogger(NotificationListener.class);
    private static final Duration RECONNECT = Duration.ofMillis(500);
    private static final Duration QUIET = Duration.ofSeconds(20);

    private final DatabaseSettings database;
    private final String channel;
    private final ConcurrentHashMap<String, List<Watch>> watches = new ConcurrentHashMap<>();
    private volatile @Nullable Connection connection;
    private volatile boolean stopped;
    private volatile long lastNanos = System.nanoTime();

    /** One watcher's interest in a key. It holds no data, so a slow watcher costs nothing here. */
    public final class Watch implements AutoCloseable {
        private final String key;
        private final Semaphore news = new Semaphore(0);

        private Watch(String key) {
            this.key = key;
        }

        /** Whether there may be news since the last call. False if that time passed with none. */
        public boolean await(Duration timeout) throws InterruptedException {
            boolean woken = news.tryAcquire(timeout.toNanos(), TimeUnit.NANOSECONDS);
            news.drainPermits();
            return woken;
        }

        @Override
        public void close() {
            watches.computeIfPresent(key, (_, all) -> {
                all.remove(this);
                return all.isEmpty() ? null : all;
            });
        }
    }

    protected NotificationListener(String name, DatabaseSettings database, String channel) {
        super(name, RECONNECT, Duration.ZERO);
        this.database = database;
        this.channel = channel;
    }

    /** Call this before the first read, so that no notification falls between the two. */
    public final Watch watch(String key) {
        var watch = new Watch(key);
        watches.compute(key, (_, others) -> {
            List<Watch> all = others == null ? new CopyOnWriteArrayList<>() : others;
            all.add(watch);
            return all;
        });
        return watch;
    }

    /** Unlike {@link #isRunning}, it tells a listener that has stopped from one that is about to start. */
    public final boolean hasStopped() {
        return stopped;
    }

    /** The time since the last notification, or since the start. */
    public final Duration sinceLast() {
        return Duration.ofNanos(System.nanoTime() - lastNanos);
    }

    /** Stops before the web server, which would otherwise wait for the watchers. */
    @Override
    public final int getPhase() {
        return DEFAULT_PHASE - 1;
    }

    /** An interrupt does not end a read from a socket. Each watcher wakes, and sees that this has stopped. */
    @Override
    protected final void onStop() {
        stopped = true;
        wakeAll();
        Connection open = connection;
        try {
            if (open != null) {
                open.abort(Runnable::run);
            }
        } catch (SQLException e) {
            LOG.debug("Could not close a connection that listens", e);
        }
    }

    /** Lasts as long as its connection. */
    @Override
    protected final void pass() throws SQLException {
        try (Connection open = Database.connect(database);
                Statement statement = open.createStatement()) {
            connection = open;
            statement.execute("listen " + channel);
            recovered();
            wakeAll(); // What happened while nobody listened is announced no more.
            PGConnection postgres = open.unwrap(PGConnection.class);
            while (isRunning()) {
                PGNotification[] notifications = postgres.getNotifications((int) QUIET.toMillis());
                for (PGNotification notification : notifications) {
                    lastNanos = System.nanoTime();
                    wakeWatchers(notification.getParameter());
                }
                // A connection that is cut off looks like one that has no news.
                if (notifications.length == 0 && !open.isValid((int) QUIET.toSeconds())) {
                    return;
                }
            }
        }
    }

    private void wakeAll() {
        watches.keySet().forEach(this::wakeWatchers);
    }

    private void wakeWatchers(String key) {
        watches.getOrDefault(key, List.of()).forEach(watch -> watch.news.release());
    }
}
