package dev.conclave.standalone.server;

import dev.conclave.kit.config.Home;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.StandardOpenOption;
import java.util.Optional;

/** The right to be the one server of a home. The kernel takes it back when the process ends, however that happens. */
public final class HomeLock implements AutoCloseable {
    private final FileChannel file;

    private HomeLock(FileChannel file) {
        this.file = file;
    }

    /** Empty if another server has it. */
    public static Optional<HomeLock> tryAcquire(Home home) throws IOException {
        var file = FileChannel.open(
                home.root().resolve("server.lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
        if (file.tryLock() == null) {
            file.close();
            return Optional.empty();
        }
        return Optional.of(new HomeLock(file));
    }

    @Override
    public void close() throws IOException {
        file.close();
    }
}
