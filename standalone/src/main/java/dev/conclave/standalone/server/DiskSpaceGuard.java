package dev.conclave.standalone.server;

import dev.conclave.kit.config.Home;
import java.io.IOException;
import java.nio.file.FileStore;
import java.nio.file.Files;
import java.time.Duration;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Ends a process whose embedded servers are about to meet a full disk. There the broker halts or loses single threads,
 * and Postgres dies, each in its own words. An orderly stop would need to write, and a sudden one loses nothing.
 */
final class DiskSpaceGuard implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(DiskSpaceGuard.class);
    private static final long LEAST_BYTES = 32 << 20;
    private static final Duration INTERVAL = Duration.ofSeconds(1);

    private final Home home;
    private final FileStore disk;
    private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor(
            Thread.ofPlatform().daemon().name("disk-room").factory());

    private DiskSpaceGuard(Home home) throws IOException {
        this.home = home;
        disk = Files.getFileStore(home.root());
    }

    /**
     * Watches the home's disk until this is closed.
     *
     * @throws IOException if it is full already
     */
    static DiskSpaceGuard watch(Home home) throws IOException {
        var room = new DiskSpaceGuard(home);
        if (room.isFull()) {
            throw new IOException(room.complaint());
        }
        var _ = room.timer.scheduleWithFixedDelay(room::haltIfFull, 0, INTERVAL.toMillis(), TimeUnit.MILLISECONDS);
        return room;
    }

    @Override
    public void close() {
        timer.shutdownNow();
    }

    /** Some file systems tell no size at all. */
    private boolean isFull() throws IOException {
        return disk.getTotalSpace() > 0 && disk.getUsableSpace() < LEAST_BYTES;
    }

    private void haltIfFull() {
        try {
            if (isFull()) {
                LOG.error("The server stops. {}", complaint());
                Runtime.getRuntime().halt(1);
            }
        } catch (IOException e) {
            LOG.debug("Could not ask for the free space", e);
        }
    }

    private String complaint() {
        return "The disk of %s is full: less than %d MiB are free. Make room and start again, and every run goes on. What is in %s can be deleted meanwhile."
                .formatted(home.root(), LEAST_BYTES >> 20, home.root().resolve("sandboxes"));
    }
}
