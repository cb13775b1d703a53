package dev.conclave.testing;

import dev.conclave.embedded.EmbeddedBroker;
import dev.conclave.embedded.EmbeddedPostgres;
import dev.conclave.kit.config.DatabaseSettings;
import dev.conclave.kit.config.KafkaSettings;
import dev.conclave.kit.tokens.Tokens;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import org.springframework.util.FileSystemUtils;

/** One broker and one Postgres for all the tests of a JVM, each started when it is first needed. */
public final class SharedServers {
    private static final String PASSWORD = Tokens.random();
    private static final AtomicInteger NAMES = new AtomicInteger();
    private static final Deque<AutoCloseable> STARTED = new ArrayDeque<>();
    private static @Nullable EmbeddedBroker broker;
    private static @Nullable EmbeddedPostgres postgres;

    static {
        Runtime.getRuntime().addShutdownHook(new Thread(SharedServers::stop));
    }

    private SharedServers() {}

    /** Topics under a prefix that no other test has. They do not exist yet. */
    public static synchronized KafkaSettings newTopicPrefix() throws IOException {
        if (broker == null) {
            broker = EmbeddedBroker.start(newFolder(), PASSWORD);
            STARTED.push(broker);
        }
        return KafkaSettings.of(
                broker.bootstrapServers(), broker.clientProperties(), "test" + NAMES.incrementAndGet() + ".");
    }

    /** An empty database that no other test has. */
    public static synchronized DatabaseSettings newDatabase() {
        try {
            if (postgres == null) {
                Path programs = Path.of(System.getProperty("conclave.checkout"), "target");
                postgres = EmbeddedPostgres.start(newFolder(), programs, PASSWORD);
                STARTED.push(postgres);
            }
            String name = "test" + NAMES.incrementAndGet();
            try (Connection connection =
                            DriverManager.getConnection(postgres.url("postgres"), EmbeddedPostgres.USER, PASSWORD);
                    Statement statement = connection.createStatement()) {
                statement.execute("create database " + name);
            }
            return new DatabaseSettings(postgres.url(name), EmbeddedPostgres.USER, PASSWORD);
        } catch (IOException | SQLException | InterruptedException e) {
            throw new IllegalStateException("Could not make a test database", e);
        }
    }

    private static Path newFolder() throws IOException {
        Path folder = Files.createTempDirectory("conclave-test-");
        STARTED.push(() -> FileSystemUtils.deleteRecursively(folder));
        return folder;
    }

    private static synchronized void stop() {
        for (AutoCloseable started : STARTED) {
            try {
                started.close();
            } catch (Exception e) {
                LoggerFactory.getLogger(SharedServers.class).warn("Could not clean up after the tests", e);
            }
        }
    }
}
