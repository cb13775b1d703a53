package dev.conclave.standalone.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.conclave.kit.config.DatabaseSettings;
import dev.conclave.kit.database.Database;
import dev.conclave.testing.SharedServers;
import dev.conclave.testing.TestTools;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Tag("server")
@Tag("slow")
class PoolerCheckTest {
    private static final DatabaseSettings POSTGRES = SharedServers.newDatabase();

    @TempDir
    Path folder;

    @Test
    void shouldAcceptPostgresItself() {
        assertThat(PoolerCheck.requireSessions(POSTGRES)).isSameAs(POSTGRES);
    }

    @ParameterizedTest
    @CsvSource({
        "transaction, 20, 0, true",
        "transaction, 20, 1, true",
        "transaction, 1, 0, true",
        "session, 20, 0, false"
    })
    void shouldTellTheModesOfPgBouncerApart(String mode, int size, int roundRobin, boolean shares) throws Exception {
        int port;
        try (var free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            port = free.getLocalPort();
        }
        Process pooler = startPooler(port, mode, size, roundRobin);
        try {
            var pooled = new DatabaseSettings("jdbc:postgresql://127.0.0.1:" + port + "/pooled", "client", "");
            await().atMost(Duration.ofSeconds(30))
                    .ignoreExceptions()
                    .untilAsserted(() -> Database.connect(pooled).close());

            // From the second time on, the pooler has several connections to choose from.
            for (int time = 0; time < 3; time++) {
                assertThat(PoolerCheck.sharesSessions(pooled)).isEqualTo(shares);
            }
            if (shares) {
                assertThatThrownBy(() -> PoolerCheck.requireSessions(pooled))
                        .hasMessageContaining("pooler in transaction mode");
            } else {
                try (Database database = Database.open(pooled, "audit")) {
                    assertThat(database.jdbc()
                                    .sql("select * from events")
                                    .query()
                                    .listOfRows())
                            .isEmpty();
                }
            }
        } finally {
            pooler.destroyForcibly().waitFor();
        }
    }

    private Process startPooler(int port, String mode, int size, int roundRobin) throws IOException {
        URI postgres = URI.create(POSTGRES.url().substring("jdbc:".length()));
        Path settings = Files.writeString(folder.resolve("pgbouncer.ini"), """
                [databases]
                pooled = host=127.0.0.1 port=%d dbname=%s user=%s password=%s
                [pgbouncer]
                listen_addr = 127.0.0.1
                listen_port = %d
                unix_socket_dir =
                auth_type = any
                pool_mode = %s
                default_pool_size = %d
                server_round_robin = %d
                ignore_startup_parameters = extra_float_digits
                %s
                """.formatted(
                        postgres.getPort(),
                        postgres.getPath().substring(1),
                        POSTGRES.user(),
                        POSTGRES.password(),
                        port,
                        mode,
                        size,
                        roundRobin,
                        System.getProperty("user.name").equals("root") ? "user = nobody" : ""));
        return new ProcessBuilder(TestTools.pgbouncer().toString(), "--quiet", settings.toString())
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
    }
}
