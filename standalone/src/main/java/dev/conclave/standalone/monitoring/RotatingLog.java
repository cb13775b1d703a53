package dev.conclave.standalone.monitoring;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;

/**
 * Bounds a file that the process has open for appending. The file is copied and emptied rather than renamed, since it
 * is also the standard error, to which the JVM writes its last words.
 */
public final class RotatingLog extends OutputStream {
    private static final long SERVER_LOG_BYTES = 10 << 20;
    private static final int OLDER_FILES = 3;

    private final OutputStream out;
    private final Path file;
    private final long maxBytes;

    RotatingLog(OutputStream out, Path file, long maxBytes) {
        this.out = out;
        this.file = file;
        this.maxBytes = maxBytes;
    }

    /** Standard error, which is rotated if it is the home's {@code server.log}. */
    public static OutputStream standardError(Path home) {
        Path log = home.resolve("server.log");
        try {
            return Files.isSameFile(Path.of("/proc/self/fd/2"), log)
                    ? new RotatingLog(System.err, log, SERVER_LOG_BYTES)
                    : System.err;
        } catch (IOException noSuchLog) {
            return System.err;
        }
    }

    @Override
    public void write(int b) throws IOException {
        out.write(b);
    }

    /** The logger writes whole lines, one at a time. */
    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
        try {
            if (Files.size(file) >= maxBytes) {
                rotate();
            }
        } catch (IOException diskFullOrFileRemoved) {
            // The next line tries again. A logger that is thrown at stops for good.
        }
        out.write(bytes, offset, length);
    }

    @Override
    public void flush() throws IOException {
        out.flush();
    }

    private void rotate() throws IOException {
        // The copy comes first, so that a full disk costs no older file.
        Files.copy(file, older(0), StandardCopyOption.REPLACE_EXISTING);
        for (int age = OLDER_FILES; age > 0; age--) {
            if (Files.exists(older(age - 1))) {
                Files.move(older(age - 1), older(age), StandardCopyOption.REPLACE_EXISTING);
            }
        }
        try (var channel = FileChannel.open(file, StandardOpenOption.WRITE)) {
            channel.truncate(0);
        }
    }

    private Path older(int age) {
        return file.resolveSibling(file.getFileName() + "." + age);
    }
}
