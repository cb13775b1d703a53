package dev.conclave.scheduler.store;

import dev.conclave.kit.config.DatabaseSettings;
import dev.conclave.kit.database.Database;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;
import org.postgresql.PGNotification;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Hears from Postgres when a run ends, whichever instance ended it. */
public final class RunEndListener implements AutoCloseable {
    static final String CHANNEL = "conclave_run_ended";

    private static final Logger LOG = LoggerFactory.getLogger(RunEndListener.class);
    private static final Duration RECONNECT = Duration.ofSeconds(1);
    private static final Duration QUIET = Duration.ofSeconds(20);

    private record Waiter(String runId, Semaphore news) {}

    private final DatabaseSettings database;
    private final Set<Waiter> waiters = ConcurrentHashMap.newKeySet();
    private final CountDownLatch closed = new CountDownLatch(1);
    private volatile long lastEndNanos = System.nanoTime();
    private volatile @Nullable Connection connection;

    public RunEndListener(DatabaseSettings database) {
        this.database = database;
        Thread.ofPlatform().daemon().name("run-endings").start(this::listenUntilClosed);
    }

    /** Returns once the run is no longer going, the time is up, or this is closed. */
    public void await(String runId, Duration timeout, BooleanSupplier isGoing) throws InterruptedException {
        long deadline = System.nanoTime() + timeout.toNanos();
        var waiter = new Waiter(runId, new Semaphore(0));
        waiters.add(waiter);
        try {
            while (deadline - System.nanoTime() > 0 && closed.getCount() > 0 && isGoing.getAsBoolean()) {
                boolean _ = waiter.news().tryAcquire(deadline - System.nanoTime(), TimeUnit.NANOSECONDS);
            }
        } finally {
            waiters.remove(waiter);
        }
    }

    /** The time since a run last ended, or since the start. */
    public Duration sinceLast() {
        return Duration.ofNanos(System.nanoTime() - lastEndNanos);
    }

    @Override
    public void close() {
        closed.countDown();
        wakeAll();
        Connection open = connection;
        try {
            if (open != null) {
                open.abort(Runnable::run);
            }
        } catch (SQLException e) {
            LOG.debug("Could not close the connection that hears of ended runs", e);
        }
    }

    private void listenUntilClosed() {
        try {
            do {
                try {
                    listen();
                } catch (SQLException e) {
                    LOG.debug("Lost the connection that hears of ended runs", e);
                }
            } while (!closed.await(RECONNECT.toMillis(), TimeUnit.MILLISECONDS));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void listen() throws SQLException {
        try (Connection open = Database.connect(database);
                Statement statement = open.createStatement()) {
            connection = open;
            statement.execute("listen " + CHANNEL);
            wakeAll(); // A run may have ended while nobody listened.
            // A connection that is cut off looks like one that has no news, so it is tried between two waits.
            while (closed.getCount() > 0 && open.isValid((int) QUIET.toSeconds())) {
                for (PGNotification ended : open.unwrap(PGConnection.class).getNotifications((int) QUIET.toMillis())) {
                    lastEndNanos = System.nanoTime();
                    waiters.stream()
                            .filter(waiter -> waiter.runId().equals(ended.getParameter()))
                            .forEach(waiter -> waiter.news().release());
                }
            }
        }
    }

    private void wakeAll() {
        waiters.forEach(waiter -> waiter.news().release());
    }
}
