package dev.conclave.standalone.server;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.OutputStreamAppender;
import dev.conclave.kit.config.Configuration;
import dev.conclave.kit.document.Value;
import dev.conclave.standalone.monitoring.ElectionNoiseFilter;
import dev.conclave.standalone.monitoring.JsonLines;
import dev.conclave.standalone.monitoring.RollingLog;
import dev.conclave.standalone.monitoring.TextLines;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.bridge.SLF4JBridgeHandler;

/**
 * The {@code logging} section.
 *
 * @param level for Conclave's own code only: at their lower levels, libraries log requests with their secrets
 * @param file empty for standard error
 */
public record Logging(String level, boolean json, Optional<Path> file) {
    /** For a command that is not the server. */
    public static final Logging QUIET = new Logging("error", false, Optional.empty());

    private static final long ROLLED_BYTES = 10 << 20;

    /** These warn of every reconnection, and the services say what follows from one. */
    private static final List<String> CHATTY = List.of("kafka", "org.apache.kafka", "state.change.logger");

    static Logging read(Value logging) {
        Value output = logging.get("output");
        return new Logging(
                logging.get("level")
                        .oneOf(List.of("debug", "info", "warn", "error"))
                        .orElse("info"),
                logging.get("format")
                        .oneOf(List.of("text", "json"))
                        .orElse("text")
                        .equals("json"),
                output.text("stderr").equals("stderr") ? Optional.empty() : Configuration.path(output));
    }

    /** Sets up the logging of this process. */
    public void apply() throws IOException {
        apply(Optional.empty());
    }

    /** The same, with a file that takes the place of standard error and is rolled. */
    void apply(Optional<Path> rolled) throws IOException {
        var context = (LoggerContext) LoggerFactory.getILoggerFactory();
        context.reset();
        OutputStreamAppender<ILoggingEvent> appender = new OutputStreamAppender<>();
        if (file.isPresent()) {
            appender.setOutputStream(
                    Files.newOutputStream(file.get(), StandardOpenOption.CREATE, StandardOpenOption.APPEND));
        } else if (rolled.isPresent()) {
            appender = new RollingLog(context, rolled.get(), ROLLED_BYTES);
        } else {
            appender.setOutputStream(System.err);
        }
        appender.setContext(context);
        appender.setEncoder(json ? JsonLines.encoder(context) : TextLines.encoder(context));
        appender.addFilter(new ElectionNoiseFilter());
        appender.start();

        var root = context.getLogger(Logger.ROOT_LOGGER_NAME);
        root.addAppender(appender);
        root.setLevel(level.equals("error") ? Level.ERROR : Level.WARN);
        context.getLogger("dev.conclave").setLevel(Level.toLevel(level));
        CHATTY.forEach(name -> context.getLogger(name).setLevel(Level.ERROR));
        // On a busy machine it calls each late heartbeat of the embedded broker an error, though nothing follows.
        context.getLogger("org.apache.kafka.controller.ReplicationControlManager")
                .setLevel(Level.OFF);
        // It logs as an error each signal that comes too late for a pod, and then throws the same.
        context.getLogger("io.fabric8.kubernetes.client.dsl.internal.core").setLevel(Level.OFF);
        // The command reports a start that failed, in one line.
        context.getLogger("org.springframework.boot").setLevel(Level.OFF);
        SLF4JBridgeHandler.removeHandlersForRootLogger();
        SLF4JBridgeHandler.install();
    }
}
