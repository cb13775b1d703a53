package dev.conclave.standalone.monitoring;

import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.rolling.FixedWindowRollingPolicy;
import ch.qos.logback.core.rolling.RollingFileAppender;
import ch.qos.logback.core.rolling.SizeBasedTriggeringPolicy;
import ch.qos.logback.core.util.Duration;
import ch.qos.logback.core.util.FileSize;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;

/** A log that becomes {@code NAME.1} when it is full. Three such files are kept, and only the owner may read them. */
public final class RollingLog extends RollingFileAppender<ILoggingEvent> {
    /** Logback has no way to escape a percent sign in the path. */
    public RollingLog(LoggerContext context, Path file, long maxBytes) {
        setContext(context);
        setFile(file.toString());
        var older = new FixedWindowRollingPolicy();
        older.setContext(context);
        older.setParent(this);
        older.setFileNamePattern(file + ".%i");
        older.setMaxIndex(3);
        older.start();
        setRollingPolicy(older);
        var full = new SizeBasedTriggeringPolicy<ILoggingEvent>();
        full.setMaxFileSize(new FileSize(maxBytes));
        // By default it looks once a minute, in which a flood can fill a disk.
        full.setCheckIncrement(new Duration(0));
        full.start();
        setTriggeringPolicy(full);
    }

    @Override
    public void openFile(String name) throws IOException {
        super.openFile(name);
        Files.setPosixFilePermissions(Path.of(name), PosixFilePermissions.fromString("rw-------"));
    }
}
