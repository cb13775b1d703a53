package dev.conclave.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** A security reviewer asks what an agent did, and whether the record is whole. */
@ExtendWith(OpenServer.Resolver.class)
class ReviewerTest {
    @Test
    void shouldAnswerFromTheCommandLineAndProveItOffline(OpenServer server) throws Exception {
        Installation user = server.user;
        server.api.run("""
                id: reviewed
                task: Look around
                agents: [{driver: command, command: [sh, -c, "curl -s https://cdn.example.test:8443/; echo done"]}]
                """);

        assertThat(user.conclave("audit", "query", "--run", "reviewed", "--decision", "denied")
                        .succeeded()
                        .out())
                .contains("observed", "cdn.example.test:8443");
        assertThat(user.conclave("audit", "domains", "--since", "1h")
                        .succeeded()
                        .out())
                .containsPattern("cdn.example.test +0 +1 ");
        assertThat(user.conclave("audit", "costs", "--by", "colour").exited(2).err())
                .startsWith("by: ");
        assertThat(user.conclave("policy", "suggest", "reviewed").succeeded().out())
                .isEqualTo("network:\n  allow:\n    - \"cdn.example.test:8443\"  # 1 request\n");
        assertThat(user.conclave("audit", "export", "--run", "reviewed")
                        .succeeded()
                        .out())
                .isEqualTo(server.api.text("/audit/export?run_id=reviewed"));
        assertThat(user.conclave("audit", "verify", "--run", "reviewed")
                        .succeeded()
                        .out())
                .contains("of 1 run");

        user.conclave("audit", "export", "--run", "reviewed", "--bundle").succeeded();
        Path bundle = user.folder().resolve("reviewed.audit.zip");
        Path key = user.write(
                "audit.pub", user.conclave("audit", "key").succeeded().out());
        try (var elsewhere = new Installation("")) {
            elsewhere
                    .conclave("audit", "verify", bundle.toString(), "--key", key.toString())
                    .succeeded();
            assertThat(elsewhere
                            .conclave("audit", "verify", bundle.toString(), "--key", bundle.toString())
                            .exited(2)
                            .err())
                    .contains("holds no public key");
            try (var zip = FileSystems.newFileSystem(bundle)) {
                Path events = zip.getPath("events.ndjson");
                Files.writeString(events, Files.readString(events).replace("\"denied\"", "\"allowed\""));
            }
            assertThat(elsewhere
                            .conclave("audit", "verify", bundle.toString(), "--key", key.toString())
                            .exited(1)
                            .out())
                    .containsPattern("Row \\d+ of run reviewed was edited");
            assertThat(elsewhere.home().resolve("server.log")).doesNotExist();
        }
    }
}
