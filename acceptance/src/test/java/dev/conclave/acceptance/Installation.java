package dev.conclave.acceptance;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.kit.text.Json;
import dev.conclave.testing.TestTools;
import java.io.IOException;
import java.net.URI;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.springframework.util.FileSystemUtils;
import tools.jackson.databind.JsonNode;

/**
 * The packaged product as one user has it: a new home, a clean environment, and {@code bin/conclave}. Closing it fails
 * the test if its server has logged an error that the test did not expect.
 */
final class Installation implements AutoCloseable {
    private static final String SYSTEM_PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin";

    /** In the log's text form, and in its JSON form. */
    private static final Pattern ERROR = Pattern.compile("^\\S+ ERROR |\"level\":\"ERROR\"");

    private final Path folder;
    private final List<String> expectedErrors = new CopyOnWriteArrayList<>();
    private final Map<String, String> environment = new HashMap<>();
    private final List<Command> started = new CopyOnWriteArrayList<>();

    /** The configuration gets a free port unless it has a {@code server} section. No engine answers. */
    Installation(String configuration) throws IOException {
        folder = Files.createTempDirectory("conclave-acceptance-");
        Files.createDirectories(home());
        configure(configuration);
        environment.put("PATH", SYSTEM_PATH);
        environment.put("HOME", folder.toString());
        environment.put("JAVA_HOME", System.getProperty("java.home"));
        environment.put("CONCLAVE_HOME", home().toString());
        environment.put("DOCKER_HOST", "unix://" + folder.resolve("no-engine.sock"));
        environment.put("AWS_EC2_METADATA_DISABLED", "true");
        // A test's server ends before the optimising compiler has paid for its share of the cores.
        environment.put("CONCLAVE_JAVA_OPTIONS", "-XX:TieredStopAtLevel=1");
    }

    void configure(String configuration) throws IOException {
        Files.writeString(
                home().resolve("conclave.yaml"),
                (configuration.contains("server:") ? "" : "server: {port: 0}\n") + configuration);
    }

    Installation with(String variable, String value) {
        environment.put(variable, value);
        return this;
    }

    /** For a test that causes a fault: the server may log errors that hold this text. */
    Installation mayLogError(String text) {
        expectedErrors.add(text);
        return this;
    }

    Map<String, String> environment() {
        return Map.copyOf(environment);
    }

    Installation withAgentClis() {
        return with("PATH", TestTools.nodeModules().resolve(".bin") + ":" + SYSTEM_PATH);
    }

    /** The user's own folder, which holds the home and is where commands run. */
    Path folder() {
        return folder;
    }

    Path home() {
        return folder.resolve("home");
    }

    Path write(String name, String content) throws IOException {
        return Files.writeString(folder.resolve(name), content);
    }

    /** Runs a command to its end. */
    Command.Outcome conclave(String... arguments) {
        return launch(arguments).await();
    }

    Command launch(String... arguments) {
        var line = new ArrayList<>(
                List.of(TestTools.checkout().resolve("bin/conclave").toString()));
        line.addAll(List.of(arguments));
        var command = new Command(line, environment, folder);
        started.add(command);
        return command;
    }

    /** Runs commands as the user would type them, with {@code conclave} on the PATH, until one fails. */
    Command.Outcome shell(String commands) {
        var variables = new HashMap<>(environment);
        variables.merge("PATH", TestTools.checkout().resolve("bin").toString(), (path, bin) -> bin + ":" + path);
        return new Command(List.of("sh", "-ec", commands), variables, folder).await();
    }

    /** What the running server has written of itself. */
    JsonNode serverRecord() throws IOException {
        return Json.MAPPER.readTree(Files.readString(home().resolve("server.json")));
    }

    ProcessHandle serverProcess() throws IOException {
        return ProcessHandle.of(serverRecord().path("pid").asLong()).orElseThrow();
    }

    Api api() throws IOException {
        return new Api(
                URI.create(serverRecord().path("url").asString()),
                Files.readString(home().resolve("admin.token")).strip());
    }

    /** Connects to the embedded Postgres as its owner. */
    Connection database() throws IOException, SQLException {
        String port = Files.readAllLines(home().resolve("postgres/data/postmaster.pid"))
                .get(3);
        String password = Files.readString(home().resolve("postgres.password")).strip();
        return DriverManager.getConnection("jdbc:postgresql://127.0.0.1:" + port + "/postgres", "conclave", password);
    }

    /** Every row of every table, as text. The database's files would not do: it compresses long rows. */
    String allRows() throws IOException, SQLException {
        try (Connection connection = database();
                Statement statement = connection.createStatement();
                ResultSet rows = statement.executeQuery("""
                        select string_agg(query_to_xml(format('table %I.%I', schemaname, tablename), true, false, '')::text, '')
                        from pg_tables where schemaname not in ('pg_catalog', 'information_schema')""")) {
            rows.next();
            return rows.getString(1);
        }
    }

    static String example(String name) {
        return TestTools.checkout().resolve("examples").resolve(name).toString();
    }

    /** A server in the background logs to its home, and one in the foreground to its standard error. */
    private List<String> unexpectedErrors() throws IOException {
        var errors = new ArrayList<String>();
        for (Path place : List.of(home(), folder)) {
            try (DirectoryStream<Path> logs = Files.newDirectoryStream(place, "{server.log*,server.out,err-*}")) {
                for (Path log : logs) {
                    try (Stream<String> lines = Files.lines(log, ISO_8859_1)) {
                        lines.filter(ERROR.asPredicate())
                                .filter(line -> expectedErrors.stream().noneMatch(line::contains))
                                .forEach(errors::add);
                    }
                }
            }
        }
        return errors;
    }

    @Override
    public void close() throws IOException {
        try {
            started.forEach(Command::terminate);
            conclave("stop").succeeded();
            assertThat(unexpectedErrors())
                    .as("errors in the log of %s", folder.getFileName())
                    .isEmpty();
        } finally {
            Path log = home().resolve("server.log");
            if (Files.exists(log)) {
                Files.copy(
                        log,
                        Files.createDirectories(Path.of("target/server-logs")).resolve(folder.getFileName() + ".log"));
            }
            FileSystemUtils.deleteRecursively(folder);
        }
    }
}
