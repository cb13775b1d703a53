package dev.conclave.acceptance;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.testing.TestTools;
import dev.conclave.testing.models.ModelRequest;
import dev.conclave.testing.models.Reply;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

/** The real Claude Code and Codex and the built-in agent are steered, and then forked with their conversations. */
@ExtendWith(SharedServer.Resolver.class)
@Timeout(value = 5, unit = TimeUnit.MINUTES)
class FollowUpTest {
    private static final String MESSAGE = "Use the logger that is already there";
    private static final List<String> DRIVERS = List.of("claude-code", "codex", "builtin");

    @ParameterizedTest
    @ValueSource(strings = {"bubblewrap", "docker"})
    void shouldSteerARunAndGoOnFromEachOfItsAgents(String profile, SharedServer server) throws IOException {
        if (profile.equals("docker")) {
            TestTools.dockerHost();
        }
        Installation user = server.user;
        Api api = server.api;
        String project = "verbose-" + profile;
        user.shell("""
                git init -q %1$s; cd %1$s; echo 'echo hello' > main.sh; git add -A
                git -c user.name=u -c user.email=u@example.test commit -qm Start; git clone -q . ../%1$s-clean""".formatted(project)).succeeded();
        try (var cdn = new Site()) {
            String url = cdn.serve("/flag", "text/plain", "echo verbose\n".getBytes(UTF_8));
            server.provider.script(request -> act(request, url));
            String id = user.conclave(
                            "run",
                            "--repo",
                            project,
                            "--profile",
                            profile,
                            "--agent",
                            "claude-code",
                            "--agent",
                            "codex",
                            "--agent",
                            "builtin",
                            "--ask",
                            "--detach",
                            "--task",
                            "Add --verbose",
                            "--setup",
                            "date +%N > .made",
                            "--check",
                            "sh main.sh | grep -x verbose",
                            "--max-cost",
                            "50")
                    .succeeded()
                    .out()
                    .strip();
            Waiting.patiently().until(() -> api.events(id, "type=egress.held").size() == 3);

            assertThat(user.conclave("approvals").succeeded().out()).containsOnlyOnce(cdn.authority());
            user.conclave("tell", id, MESSAGE).succeeded();
            user.conclave("allow", id, cdn.authority()).succeeded();
            JsonNode first = user.conclave("wait", id, "--json").succeeded().json();

            assertThat(Api.texts(first.path("agents"), "/answer"))
                    .as("%s", first)
                    .containsExactly("It logs.", "It logs.", "It logs.");
            api.await(id);
            assertThat(api.events(id, "type=message"))
                    .filteredOn(row -> row.at("/message/kind").asString().equals("user"))
                    .extracting(row -> row.path("agent").asString())
                    .containsExactlyInAnyOrderElementsOf(DRIVERS);
            assertThat(api.events(id, "type=approval.requested")).hasSize(1);
            user.conclave("apply", id, "--repo", project).succeeded();

            server.provider.script(request -> act(request, url));
            JsonNode next = user.conclave("run", "--from", id, "--agents", "3", "--task", "Now document it", "--json")
                    .succeeded()
                    .json();
            assertForked(next, first, server, 3);
            for (String checkout : List.of(project, project + "-clean")) {
                user.conclave("apply", next.path("id").asString(), "--repo", checkout)
                        .succeeded();
                assertThat(user.folder().resolve(checkout + "/README")).hasContent("hello\nverbose\nlogger");
                assertThat(user.folder().resolve(checkout + "/main.sh"))
                        .hasContent("echo hello\necho verbose\necho logger");
            }
            for (String agent : DRIVERS) {
                if (!agent.equals(first.at("/result/winner").asString())) {
                    server.provider.script(request -> act(request, url));
                    assertForked(
                            api.run("{task: Now document it, from: {run: %s, agent: %s}}".formatted(id, agent)),
                            first,
                            server,
                            1);
                }
            }
        }
    }

    private static void assertForked(JsonNode run, JsonNode parent, SharedServer server, int forks) {
        assertThat(Api.texts(run.path("agents"), "/answer"))
                .as("%s", run)
                .hasSize(forks)
                .containsOnly("It is documented.");
        assertThat(run.path("parent")).isEqualTo(parent.path("id"));
        assertThat(run.at("/repository/base_commit")).isEqualTo(parent.at("/repository/base_commit"));
        assertThat(run.at("/synthesis_agents/0/artifacts/0"))
                .as("the snapshot")
                .isEqualTo(parent.at("/synthesis_agents/0/artifacts/0"));
        assertThat(server.provider.requests())
                .hasSize(2 * forks)
                .allSatisfy(request -> assertThat(request.body().toString())
                        .contains("Add --verbose", "curl -sf", "It logs.")
                        .containsOnlyOnce(MESSAGE));
        // Two calls of 100 tokens in and 20 out.
        assertThat(run.path("cost_usd").decimalValue())
                .isEqualByComparingTo(new BigDecimal("0.0006").multiply(BigDecimal.valueOf(forks)));
    }

    /** It fetches, takes steps until the message has come, and obeys it. Then it documents what it finds. */
    private static Reply act(ModelRequest request, String url) {
        if (request.mentions("Now document it")) {
            return request.mentions("main.sh > README")
                    ? Reply.text("It is documented.")
                    : ShellCall.of(request, "sh main.sh > README");
        }
        if (request.toolResults().isEmpty()) {
            return ShellCall.of(request, "curl -sf " + url + " >> main.sh");
        }
        if (!request.mentions(MESSAGE)) {
            return ShellCall.of(request, "sleep 0.5");
        }
        return request.mentions("echo echo logger")
                ? Reply.text("It logs.")
                : ShellCall.of(
                        request, "until grep -q verbose main.sh; do sleep 0.1; done; echo echo logger >> main.sh");
    }
}
