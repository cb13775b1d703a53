package dev.conclave.acceptance;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.kit.text.Json;
import dev.conclave.testing.TestTools;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

/** {@code conclave exec} and its route. */
@ExtendWith(SharedServer.Resolver.class)
class ExecTest {
    private static final String DETACHED =
            "{task: t, profile: bubblewrap, agents: [{name: shell, driver: shell, options: {detach: true}}]}";

    @ParameterizedTest
    @ValueSource(strings = {"bubblewrap", "docker"})
    void shouldWorkInADetachedShellWhosePatchOutlivesACancel(String profile, SharedServer server) throws IOException {
        if (profile.equals("docker")) {
            TestTools.dockerHost();
        }
        Path checkout = ShellTest.repository(server);
        String id = server.user
                .conclave("shell", "--detach", "--profile", profile, "--repo", checkout.toString())
                .succeeded()
                .out()
                .strip();

        Command.Outcome outcome = server.user
                .launch("exec", "-i", id, "shell", "--", "sh", "-c", "tee -a notes.txt; echo \"$PWD é\" >&2; exit 7")
                .input("\033[1mmore\n".getBytes(UTF_8))
                .await();
        // A pause must not cost the patch.
        server.api.send("POST", "/runs/" + id + "/pause", "");
        assertThat(exec(server, id, "shell", "true").body()).contains("is paused");
        server.api.send("POST", "/runs/" + id + "/cancel", "");

        assertThat(outcome).isEqualTo(new Command.Outcome(7, "\033[1mmore\n", "/workspace é\n"));
        assertThat(server.api.await(id).path("status").asString()).isEqualTo("cancelled");
        server.user.conclave("apply", id, "--repo", checkout.toString()).succeeded();
        assertThat(checkout.resolve("notes.txt")).hasContent("first\n\033[1mmore\n");
        assertThat(exec(server, id, "shell", "true").statusCode()).isEqualTo(409);
    }

    @Test
    void shouldRunBesideAnAgentAndRecordWhoRanWhat(SharedServer server) {
        String id = server.api.submit(SharedServer.script("bubblewrap", "until [ -e go ]; do sleep 0.1; done; cat go"));

        JsonNode reply = json(exec(server, id, "agent", "echo $CONCLAVE_AGENT; echo oh >&2; exit 2"));
        JsonNode flood = json(exec(server, id, "agent", "head -c 3000000 /dev/zero | tr '\\0' x"));
        exec(server, id, "agent", "echo sesame > g && mv g go");

        assertThat(reply.toString())
                .contains("\"exit_code\":2", "\"stdout\":\"agent\\n\"", "\"stderr\":\"oh\\n\"", "\"truncated\":false");
        assertThat(flood.path("stdout").asString()).hasSize(1 << 20);
        assertThat(flood.path("truncated").asBoolean()).isTrue();
        assertThat(server.api.await(id).at("/result/final_answer").asString()).isEqualTo("sesame");
        List<JsonNode> rows = server.api.events(id, "type=control").subList(0, 2);
        assertThat(Api.texts(rows, "/control/action")).containsExactly("exec", "exec.finished");
        assertThat(Api.texts(rows, "/witness")).containsExactly("observed", "reported");
        assertThat(Api.texts(rows, "/control/actor")).containsOnly("admin");
        assertThat(rows.getFirst().at("/control/call/command/2").asString()).startsWith("echo $CONCLAVE_AGENT");
        assertThat(rows.getLast().at("/control/call/exit_code").asInt()).isEqualTo(2);
    }

    @Test
    void shouldStopACommandAtItsTimeOutAndAtCtrlC(SharedServer server) {
        String id = server.api.submit(DETACHED);
        Command late = server.user.launch("exec", "--timeout", "1", id, "shell", "--", "sh", "-c", "sleep 7001 & wait");
        Command dropped = server.user.launch("exec", id, "shell", "--", "sh", "-c", "echo begun >&2; sleep 7002");

        dropped.awaitProgress("begun");
        dropped.interrupt();

        assertThat(late.await().exited(124).err()).contains("Raise --timeout");
        Waiting.patiently()
                .untilAsserted(() -> assertThat(exec(server, id, "shell", "cat /proc/[0-9]*/comm")
                                .body())
                        .contains("java")
                        .doesNotContain("sleep"));
        server.api.send("POST", "/runs/" + id + "/cancel", "");
        server.api.await(id);
    }

    @Test
    void shouldKeepThePatchOfADetachedShellThatTimesOut(SharedServer server) throws IOException {
        String checkout = ShellTest.repository(server).toString();
        String id = server.user
                .conclave(
                        "shell",
                        "--detach",
                        "--profile",
                        "bubblewrap",
                        "--repo",
                        checkout,
                        "--timeout",
                        "5",
                        "--",
                        "sh",
                        "-c",
                        "echo late > late.txt")
                .succeeded()
                .out()
                .strip();

        assertThat(server.api.await(id).at("/agents/0/failure/kind").asString()).isEqualTo("timeout");
        assertThat(server.user.conclave("diff", id).succeeded().out()).contains("+late");
    }

    @Test
    void shouldNameWhatIsWrongWithARequest(SharedServer server) {
        String id = server.api.submit(DETACHED);
        String agent = "/runs/" + id + "/agents/shell";

        Map.of(
                        "{}",
                        "command: names no program",
                        "{command: ls}",
                        "command: must be a list",
                        "{command: [ls], timeout: 1}",
                        "timeout_seconds",
                        "{command: [ls], stdin_base64: '!'}",
                        "is not Base64",
                        "{command: [ls], stdin: a, stdin_base64: YQ==}",
                        "give one of them",
                        "{command: [" + "x".repeat(62_000) + "]}",
                        "is over 60 KiB")
                .forEach((body, fault) -> assertThat(server.api.send("POST", agent + "/exec", body))
                        .satisfies(reply -> assertThat(reply.statusCode()).isEqualTo(400))
                        .satisfies(reply -> assertThat(reply.body()).contains(fault)));
        assertThat(exec(server, id, "shel", "true").body()).contains("404", "Did you mean 'shell'?");
        assertThat(server.api.send("GET", agent + "/terminal", "").body()).contains("400", "is a WebSocket");
        assertThat(server.api.send("POST", agent + "/exec", "{command: [nope]}").body())
                .contains("\"exit_code\":127", "'nope' is not in the sandbox");
        server.api.send("POST", "/runs/" + id + "/cancel", "");
        server.api.await(id);
    }

    private static HttpResponse<String> exec(SharedServer server, String id, String agent, String script) {
        return server.api.send(
                "POST",
                "/runs/" + id + "/agents/" + agent + "/exec",
                Json.MAPPER.writeValueAsString(Map.of("command", List.of("sh", "-c", script))));
    }

    private static JsonNode json(HttpResponse<String> reply) {
        assertThat(reply.statusCode()).as(reply::body).isEqualTo(200);
        return Json.MAPPER.readTree(reply.body());
    }
}
