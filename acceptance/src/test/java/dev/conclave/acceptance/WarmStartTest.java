package dev.conclave.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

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

    /** The run, or a missing node if its container was not there before it. */
    private static JsonNode inWaitingContainer(SharedServer server, String runFile) {
        Waiting.patiently().until(() -> server.api.liveAttempts().isEmpty());
        String before = server.containers();
        JsonNode run = server.api.run(runFile);
        return before.contains(run.at("/agents/0/sandbox_id").asString("none")) ? run : MissingNode.getInstance();
    }
}
