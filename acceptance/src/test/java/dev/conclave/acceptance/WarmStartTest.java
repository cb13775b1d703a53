package dev.conclave.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.kit.config.Home;
import dev.conclave.testing.TestTools;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.MissingNode;

@ExtendWith(SharedServer.Resolver.class)
class WarmStartTest {
    @Test
    void shouldRunInAContainerThatWasWaitingUnlistedAndIsClean(SharedServer server) {
        String runFile = SharedServer.script("docker", "ls -A . $CONCLAVE_OUT/..; touch left-behind");
        server.api.run(runFile);

        // The first run may end before its successors have started.
        JsonNode run = Waiting.patiently().until(() -> inWaitingContainer(server, runFile), JsonNode::isObject);

        assertThat(run.at("/result/final_answer").asString())
                .contains("input.json")
                .doesNotContain("left-behind", "dry-run");
    }

    @Test
    @Tag("slow")
    void shouldRemoveTheContainersThatWaitedWhenItWasKilled() throws IOException {
        try (var user = new Installation("profiles: {default: {sandbox: {image: '%s'}}}".formatted(TestTools.image()))
                .with("DOCKER_HOST", TestTools.dockerHost())) {
            user.conclave("start").succeeded();
            String used = user.api()
                    .run(SharedServer.script("default", "echo once"))
                    .at("/agents/0/sandbox_id")
                    .asString();
            Waiting.patiently()
                    .untilAsserted(() ->
                            assertThat(containersOf(user)).hasSize(2).noneMatch(container -> container.contains(used)));
            ProcessHandle server = user.serverProcess();

            server.destroyForcibly();
            Waiting.patiently().until(() -> server.info().command().isEmpty());

            assertThat(containersOf(user)).isNotEmpty();
            user.conclave("start").succeeded();
            Waiting.patiently()
                    .untilAsserted(() -> assertThat(containersOf(user)).isEmpty());
        }
    }

    private static List<String> containersOf(Installation user) throws IOException {
        String label = "label=dev.conclave.node=" + Home.open(user.home()).nodeId();
        return Command.tool(
                        user.folder(),
                        "docker",
                        "ps",
                        "--all",
                        "--no-trunc",
                        "--filter",
                        label,
                        "--format",
                        "{{.ID}} {{.Names}}")
                .succeeded()
                .out()
                .lines()
                .toList();
    }

    /** The run, or a missing node if its container was not there before it. */
    private static JsonNode inWaitingContainer(SharedServer server, String runFile) {
        Waiting.patiently().until(() -> server.api.liveAttempts().isEmpty());
        String before = server.containers();
        JsonNode run = server.api.run(runFile);
        return before.contains(run.at("/agents/0/sandbox_id").asString("none")) ? run : MissingNode.getInstance();
    }
}
