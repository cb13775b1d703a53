package dev.conclave.kit.blobs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.conclave.kit.text.Json;
import dev.conclave.kit.text.Texts;
import dev.conclave.schemas.AgentFinished;
import dev.conclave.schemas.GatewayState;
import dev.conclave.schemas.LargeValue;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

class StreamedValueTest {
    private LargeValues values;

    @BeforeEach
    void openStore(@TempDir Path folder) {
        values = new LargeValues(new BlobStore(folder));
    }

    @ParameterizedTest
    @ValueSource(strings = {"a", "é", "😀", "x😀", "\"\\\n\t", "\0", "\ud83d.", "\ude00"})
    void shouldWriteTextAndJsonAsIfTheyHadBeenInline(String piece) {
        String text = "." + piece.repeat(70_000);
        String clean = Texts.clean(text);
        JsonNode output = Json.MAPPER.createObjectNode().put("text", clean);

        JsonNode written = written(text, output.toString());

        assertThat(written.path("answer").asString()).isEqualTo(clean);
        assertThat(written.path("output")).isEqualTo(output);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "{\"open\": ", "1, \"status\": \"forged\"", "[] []", "\"unclosed", "words"})
    void shouldKeepWhatIsNotOneJsonValueAsText(String start) {
        String text = start + " ".repeat(70_000);

        JsonNode written = written("short", text);

        assertThat(written.path("output").asString()).isEqualTo(text);
        assertThat(written.path("status").asString()).isEqualTo("succeeded");
    }

    @Test
    void shouldNoticeAMissingBlobBeforeAnythingIsWritten() {
        AgentFinished outcome = AgentFinished.newBuilder()
                .setStatus("succeeded")
                .setAnswer(new LargeValue("", "0".repeat(64), 1L))
                .build();

        assertThatThrownBy(() -> PlainJson.streamed(outcome, values)).hasCauseInstanceOf(NoSuchFileException.class);
    }

    private JsonNode written(String answer, String output) {
        AgentFinished outcome = AgentFinished.newBuilder()
                .setStatus("succeeded")
                .setAnswer(values.fieldOf(answer))
                .setOutput(values.fieldOf(output))
                .build();
        assertThat(outcome.getOutput()).isInstanceOf(LargeValue.class);
        return Json.MAPPER.readTree(Json.MAPPER.writeValueAsBytes(PlainJson.streamed(outcome, values)));
    }

    @Test
    void shouldBoundAListThatMayBeNull() {
        GatewayState state =
                GatewayState.newBuilder().setPricedModels(List.of("a\0")).build();

        values.bound(state, LargeValues.INLINE_BYTES);

        assertThat(state.getPricedModels()).containsExactly("a\uFFFD");
    }
}
