package dev.conclave.embedded;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("server")
class EmbeddedPostgresTest {
    private static final Path PROGRAMS = Path.of(System.getProperty("conclave.checkout"), "target");

    @Test
    void shouldBeDurableAndClosedToStrangers(@TempDir Path folder) throws Exception {
        try (var postgres = EmbeddedPostgres.start(folder, PROGRAMS, "right")) {
            assertThat(query(postgres, "right", "show fsync")).isEqualTo("on");
            assertThat(query(postgres, "right", "show synchronous_commit")).isEqualTo("on");
            assertThat(query(postgres, "right", "show listen_addresses")).isEqualTo("127.0.0.1");
            assertThat(query(postgres, "right", "show unix_socket_directories")).isEmpty();
            assertThatThrownBy(() -> query(postgres, "wrong", "select 1"))
                    .hasMessageContaining("password authentication failed");
            query(postgres, "right", "create table kept as select 'Grüße' as word");

            String first =
                    Files.readAllLines(folder.resolve("data/postmaster.pid")).getFirst();
            ProcessHandle killed = ProcessHandle.of(Long.parseLong(first)).orElseThrow();
            killed.destroyForcibly();
            killed.onExit().join();
            await().atMost(Duration.ofMinutes(1))
                    .ignoreExceptionsInstanceOf(SQLException.class)
                    .until(() -> query(postgres, "right", "select count(*) from kept"), "1"::equals);
        }
        Path pidFile = folder.resolve("data/postmaster.pid");
        assertThat(pidFile).doesNotExist();
        // As after a power cut and a reboot, when the old server's id belongs to another program.
        Files.writeString(pidFile, ProcessHandle.current().pid() + "\n");

        try (var postgres = EmbeddedPostgres.start(folder, PROGRAMS, "right")) {
            assertThat(query(postgres, "right", "select upper(word) from kept")).isEqualTo("GRÜßE");
        }
        assertThatThrownBy(() -> EmbeddedPostgres.start(folder, PROGRAMS, "changed"))
                .hasMessageContaining("password authentication failed");
    }

    private static String query(EmbeddedPostgres postgres, String password, String sql) throws SQLException {
        try (Connection connection =
                        DriverManager.getConnection(postgres.url("postgres"), EmbeddedPostgres.USER, password);
                Statement statement = connection.createStatement()) {
            if (!statement.execute(sql)) {
                return null;
            }
            ResultSet rows = statement.getResultSet();
            rows.next();
            return rows.getString(1);
        }
    }
}
