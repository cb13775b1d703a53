package dev.conclave.audit.store;

import dev.conclave.kit.config.DatabaseSettings;
import dev.conclave.kit.database.Database;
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
import org.springframework.context.SmartLifecycle;

/** Wakes whoever follows a run when any instance commits rows of it, through Postgres's {@code LISTEN}. */
public final class CommitListener implements SmartLifecycle {
    static final String CHANNEL = "conclave_audit";

    private static final Logger LOG = LoggerFactory.getLogger(CommitListener.class);
    private static final Duration QUIET = Duration.ofSeconds(20);
    private static final Duration RECONNECT = Duration.ofMillis(500);

    private final DatabaseSettings database;
    private final ConcurrentHashMap<String, List<Watch>> watches = new ConcurrentHashMap<>();
    private volatile @Nullable Thread listener;

    /** One follower's interest in a run. It holds no rows, so a slow follower costs nothing here. */
    public final class Watch implements AutoCloseable {
        private final String runId;
        private final Semaphore commits = new Semaphore(0);

        private Watch(String runId) {
            this.runId = runId;
        }

        /** Whether there may be new rows since the last call. False if that time passed with none. */
        public boolean await(Duration patience) throws InterruptedException {
            boolean woken = commits.tryAcquire(patience.toMillis(), TimeUnit.MILLISECONDS);
            commits.drainPermits();
            return woken;
        }

        @Override
        public void close() {
            watches.computeIfPresent(runId, (_, all) -> {
                all.remove(this);
                return all.isEmpty() ? null : all;
            });
        }
    }

    public CommitListener(DatabaseSettings database) {
        this.database = database;
    }

    /** Call this before the first read, so that no commit falls between the two. */
    public Watch watch(String runId) {
        var watch = new Watch(runId);
        watches.compute(runId, (_, others) -> {
            List<Watch> all = others == null ? new CopyOnWriteArrayList<>() : others;
            all.add(watch);
            return all;
        });
        return watch;
    }

    @Override
    public void start() {
        // Virtual, because an interrupt then also ends a read from the socket.
        Thread thread = Thread.ofVirtual().name("audit-commits").unstarted(this::listenUntilStopped);
        listener = thread;
        thread.start();
    }

    /** Wakes every follower, which then sees that this no longer runs. */
    @Override
    public void stop() {
        Thread running = listener;
        listener = null;
        if (running != null) {
            running.interrupt();
        }
        wakeAll();
    }

    @Override
    public boolean isRunning() {
        return listener != null;
    }

    private void listenUntilStopped() {
        boolean reported = false;
        while (isRunning()) {
            try (Connection connection = Database.connect(database);
                    Statement statement = connection.createStatement()) {
                statement.execute("listen " + CHANNEL);
                reported = false;
                // What was committed while nobody listened is announced no more.
                wakeAll();
                relay(connection);
            } catch (SQLException e) {
                if (isRunning() && !reported) {
                    LOG.atWarn().addKeyValue("cause", e.getMessage()).log("Live streams wait for the database");
                }
                reported = true;
            }
            try {
                Thread.sleep(RECONNECT);
            } catch (InterruptedException stopped) {
                return;
            }
        }
    }

    /** Returns when the connection has gone silent for good. */
    private void relay(Connection connection) throws SQLException {
        PGConnection postgres = connection.unwrap(PGConnection.class);
        while (isRunning()) {
            PGNotification[] notifications = postgres.getNotifications((int) QUIET.toMillis());
            for (PGNotification notification : notifications) {
                wake(notification.getParameter());
            }
            if (notifications.length == 0 && !connection.isValid((int) QUIET.toSeconds())) {
                return;
            }
        }
    }

    private void wakeAll() {
        watches.keySet().forEach(this::wake);
    }

    private void wake(String runId) {
        watches.getOrDefault(runId, List.of()).forEach(watch -> watch.commits.release());
    }
}
