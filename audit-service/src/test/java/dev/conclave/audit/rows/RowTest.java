package dev.conclave.audit.rows;

import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.audit.Samples;
import dev.conclave.audit.proof.ChainLink;
import dev.conclave.schemas.Artifact;
import dev.conclave.schemas.Event;
import dev.conclave.schemas.LargeValue;
import java.time.Instant;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

class RowTest {
    @Test
    void shouldShowWhatAShellCallDid() {
        JsonNode row = RowJson.of(Samples.shellResult("r", "make", "x".repeat(600)), 7);

        assertThat(Stream.of(
                        "seq",
                        "witness",
                        "tool_name",
                        "command",
                        "input_summary",
                        "directory",
                        "exit_code",
                        "duration_ms"))
                .map(field -> row.get(field).asString())
                .containsExactly("7", "reported", "shell", "make", "make", "/workspace", "2", "15");
        assertThat(row.get("output").asString()).hasSize(600);
        assertThat(row.get("output_summary").asString()).hasSize(500).endsWith("…");
    }

    @ParameterizedTest
    @CsvSource({
        "message, worker-bridge, reported",
        "agent.finished, worker-bridge, reported",
        "agent.finished, sandbox-manager, observed",
        "notice, worker-bridge, observed",
        "egress, gateway, observed"
    })
    void shouldTellAClaimFromARecord(String type, String source, String witness) {
        Event event = Samples.of("r", type);
        event.setSource(source);

        assertThat(RowJson.of(event, 1).get("witness").asString()).isEqualTo(witness);
    }

    @Test
    void shouldListRealBlobsAndNotThoseThatAnOutputImitates() {
        String imitation = "{\"preview\": \"\", \"sha256\": \"" + "b".repeat(64) + "\", \"bytes\": 1}";
        Event event = Samples.agentFinished(
                "r", imitation, new Artifact("a", "a".repeat(64), 1L), new Artifact("b", "../x", 1L));
        event.getAgentFinished().setAnswer(new LargeValue("", "c".repeat(64), 1L));

        assertThat(RowJson.of(event, 1).get("blobs"))
                .map(JsonNode::asString)
                .containsExactly("a".repeat(64), "c".repeat(64));
    }

    @ParameterizedTest
    @ValueSource(ints = {499, 500, 501, 5000})
    void shouldStoreAnOutputOfAnyDepth(int depth) {
        Row row = Row.of(Samples.agentFinished("r", "[".repeat(depth) + "]".repeat(depth)), ChainLink.START, 1, 0);

        assertThat(RowJson.parse(row.json()).at("/agent_finished/status").asString())
                .isEqualTo("succeeded");
    }

    @Test
    void shouldKeepOutOfTheColumnsWhatPostgresWouldRefuse() {
        Event event = Samples.at(Instant.ofEpochMilli(Long.MIN_VALUE), Samples.modelCall("r", "a\0b", "1e999999"));

        assertThat(Row.of(event, ChainLink.START, 1, 5).columns())
                .containsEntry(Column.MODEL, "a\uFFFDb")
                .containsEntry(Column.TIME_MS, "0")
                .containsEntry(Column.LATEST_MS, "5")
                .doesNotContainKey(Column.COST_USD);
    }
}
