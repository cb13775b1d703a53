package dev.conclave.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

/** Run files and configuration, as people save them and get them wrong. */
@ExtendWith(SharedServer.Resolver.class)
class InputFilesTest {
    private static final String AGENT = "{name: a, driver: command, command: [cat]}";

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            {task: " ", agents: [AGENT]}                              | task:
            {task: t, agents: []}                                     | agents:
            {task: t, agents: [AGENT, AGENT]}                         | agents[1].name:
            {task: t, agents: [AGENT], max_concurent: 2}              | Did you mean 'max_concurrent'?
            {task: t, agents: [{name: a, driver: claude}]}            | Did you mean 'claude-code'?
            {task: t, agents: [AGENT], profile: dokcer}               | Did you mean 'docker'?
            {task: t, agents: [AGENT], synthesis: {strategy: vote}}   | synthesis.strategy:
            {task: t, agents: [AGENT], timeout_seconds: -5}           | timeout_seconds: must be a whole number from 1
            {task: t, agents: [{name: a, driver: codex, replicas: 201}]} | 200
            """)
    void shouldNameTheFileTheFieldAndTheFix(String content, String message, SharedServer server) throws IOException {
        server.user.write("bad.yaml", content.replace("AGENT", AGENT));

        assertThat(server.user.conclave("run", "bad.yaml").exited(2).err()).contains("bad.yaml:1: ", message);
        assertThat(server.api
                        .send("POST", "/runs", content.replace("AGENT", AGENT))
                        .statusCode())
                .isEqualTo(400);
    }

    @Test
    void shouldRefuseARequestPastTheSizeLimit(SharedServer server) throws IOException {
        server.user.write("huge.yaml", "task: " + "x".repeat(600_000));

        assertThat(server.user.conclave("run", "huge.yaml").exited(2).err())
                .contains("huge.yaml", "limits.request_bytes");
    }

    @ParameterizedTest
    @CsvSource({"UTF-8, Größe du café 日本", "UTF-16LE, no", "UTF-16BE, 1.10"})
    void shouldReadAFileAsWindowsSavesIt(String charset, String task, SharedServer server) throws IOException {
        String content = "\uFEFFtask: " + task + "\r\nprofile: bubblewrap\r\nagents:\r\n  - " + AGENT + "\r\n";
        Files.write(server.user.folder().resolve("café.yaml"), content.getBytes(Charset.forName(charset)));

        JsonNode run =
                server.user.conclave("run", "café.yaml", "--json").succeeded().json();

        assertThat(run.at("/result/final_answer").asString()).isEqualTo(task);
    }

    @Test
    void shouldListTheFaultsOfEverySectionAndStartNoServer() throws IOException {
        try (var user = new Installation("""
                server: {prot: 7070, bind: everywhere}
                provider: {}
                sandbox: {slots: -1}
                database: {url: "postgres://db/conclave", user: "${DB_USER}"}
                profiles: {default: {network: {allow: ["https://api.example.test/v1"]}}}
                """)) {
            String[] faults = {
                "conclave.yaml:1: server.prot: is not a known key. Did you mean 'port'?",
                "conclave.yaml:1: server.bind: must be an address",
                "conclave.yaml:2: provider: is not a known key. Did you mean 'providers'?",
                "conclave.yaml:3: sandbox.slots: must be a whole number",
                "conclave.yaml:4: database.url: must have the form jdbc:postgresql://",
                "conclave.yaml:4: database.user: ${DB_USER} is not set",
                "write 'api.example.test'"
            };

            assertThat(user.conclave("config", "validate").exited(2).err()).contains(faults);
            assertThat(user.conclave("runs").exited(2).err()).contains(faults);
            assertThat(user.home().resolve("kafka")).doesNotExist();
        }
    }

    @Test
    void shouldNeverTakeConfigurationFromTheWorkingDirectory() throws IOException {
        try (var user = new Installation("")) {
            user.write("conclave.yaml", "nonsense: true");

            assertThat(user.conclave("config", "validate").succeeded().out()).contains("home/conclave.yaml is valid");
            assertThat(user.conclave("--config", "conclave.yaml", "config", "validate")
                            .exited(2)
                            .err())
                    .contains("nonsense");
        }
    }

    @Test
    void shouldSayWhenThePortIsTaken(SharedServer server) throws IOException {
        try (var user = new Installation("server: {port: " + server.api.base().getPort() + "}")) {
            assertThat(user.conclave("serve").exited(1).err()).contains("Cannot listen on", "server.port");
        }
    }
}
