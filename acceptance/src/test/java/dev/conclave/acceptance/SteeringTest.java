package dev.conclave.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import tools.jackson.databind.JsonNode;

/** Messages and approvals, as a person at a terminal meets them. */
@ExtendWith(SharedServer.Resolver.class)
class SteeringTest {
    private static final String FETCH = "curl -s -o /dev/null -w '%%{http_code} ' %s";

    @Test
    void shouldGiveAMessageToAnAgentThatWorksAndToOneThatWaits(SharedServer server) {
        String id = server.api.submit("""
                task: Listen
                profile: bubblewrap
                agents:
                  - {name: first, driver: command, command: [sh, -c, 'until [ -s $CONCLAVE_INBOX ]; do sleep 0.1; done; cat $CONCLAVE_INBOX']}
                  - {name: second, after: [first], driver: command, command: [sh, -c, 'cat - $CONCLAVE_INBOX']}""");
        server.api.awaitEvent(id, "type=agent.started");
        assertThat(server.user.conclave("tell", id, " ").exited(2).err()).contains("text: is empty");
        assertThat(server.user
                        .conclave("tell", id, "hi", "--agent", "frist")
                        .exited(2)
                        .err())
                .contains("no agent 'frist'", "first");
        assertThat(server.user
                        .conclave("run", "--from", id, "--task", "More")
                        .exited(2)
                        .err())
                .contains("is still going");

        assertThat(server.user
                        .conclave("tell", id, "Say \"naïve\"\n$(twice)")
                        .succeeded()
                        .out())
                .isEqualTo("Sent to first, second.\n");

        JsonNode run = server.api.await(id);
        assertThat(run.at("/agents/0/answer").asString()).isEqualTo("{\"text\":\"Say \\\"naïve\\\"\\n$(twice)\"}");
        assertThat(run.at("/agents/1/answer").asString())
                .startsWith("Listen")
                .containsOnlyOnce("Say \"naïve\"\n$(twice)");
        assertThat(server.user.conclave("logs", id).succeeded().out())
                .containsSubsequence("tell by admin: Say", "was told: Say", "was told: Say");
        assertThat(server.user.conclave("tell", id, "Too late").exited(2).err()).contains("conclave run --from " + id);
    }

    @Test
    void shouldHoldARequestWithoutUsingUpTheAgentsTime(SharedServer server) throws IOException {
        try (var site = new Site()) {
            String url = site.serve("/", "text/plain", new byte[] {'x'});
            String script = String.join(
                    "; ", FETCH.formatted(url), FETCH.formatted(url), FETCH.formatted("http://unwanted.example.test/"));
            String id = server.api.submit(SharedServer.script("bubblewrap", script)
                    + "timeout_seconds: 6\nnetwork: {ask: true, ask_seconds: 8}");

            Waiting.patiently()
                    .until(() -> server.api.get("/approvals").toString().contains("unwanted.example.test"));
            server.user.conclave("deny", id, "unwanted.example.test").succeeded();

            assertThat(server.api.await(id).at("/agents/0/answer").asString("")).isEqualTo("403 403 403");
            assertThat(server.api.events(id, "type=control"))
                    .extracting(row -> row.at("/control/subject").asString() + " "
                            + row.at("/control/actor").asString())
                    .containsExactly(site.authority() + " conclave:timeout", "unwanted.example.test admin");
        }
    }

    @Test
    void shouldAskAtTheTerminal(SharedServer server) throws IOException {
        try (var site = new Site();
                var terminal = new Tmux(server.user, server.user.folder())) {
            String script = FETCH.formatted(site.serve("/", "text/plain", new byte[] {'x'})) + "; "
                    + FETCH.formatted("http://unwanted.example.test/");
            server.user.write("asks.yaml", SharedServer.script("bubblewrap", script));

            terminal.type("conclave run asks.yaml --ask");
            terminal.await("Allow " + site.authority() + " for the rest of this run");
            terminal.type("y");
            terminal.await("Allow unwanted.example.test for the rest of this run");
            terminal.type("");

            terminal.await("^Answer\\n  200 403");
        }
    }

    @Test
    void shouldShowTheChangesOfAnAgentThatStillWorks(SharedServer server) {
        String id = server.api.submit(SharedServer.script(
                        "bubblewrap",
                        "echo 2 > sum; touch draft; echo edited; until [ -s $CONCLAVE_INBOX ]; do sleep 0.1; done; echo draft > .gitignore")
                + "files: {sum: '1'}\nsynthesis: {check: [grep, '2', sum]}");
        server.api.awaitEvent(id, "type=message&agent=agent");

        assertThat(server.user.conclave("diff", id).succeeded().out()).contains("+2", "b/draft");

        server.user.conclave("tell", id, "Finish").succeeded();
        assertThat(Api.texts(server.api.await(id).at("/agents/0/files_changed"), ""))
                .containsExactly(".gitignore", "sum");
    }
}
