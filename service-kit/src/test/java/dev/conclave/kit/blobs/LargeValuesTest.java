package dev.conclave.kit.blobs;

import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.schemas.AgentFinished;
import dev.conclave.schemas.AgentResult;
import dev.conclave.schemas.Failure;
import dev.conclave.schemas.TokenCounts;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LargeValuesTest {
    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource({"32768, false", "32769, true"})
    void shouldMoveTextPast64KibToABlob(int twoByteCharacters, boolean moved) {
        var values = new LargeValues(new BlobStore(folder));
        String answer = "é".repeat(twoByteCharacters);
        AgentFinished outcome = AgentFinished.newBuilder()
                .setStatus("succeeded")
                .setAnswer(answer)
                .build();

        values.bound(outcome, LargeValues.INLINE_BYTES);

        assertThat(PlainJson.of(outcome).path("answer").has("sha256")).isEqualTo(moved);
        assertThat(values.whole(outcome.getAnswer())).isEqualTo(answer);
    }

    @Test
    void shouldReplaceOnlyWhatCannotBeStored() {
        var failure = new Failure("a\0b\ud83d", "🙂\u001b\u2028" + "x".repeat(70_000));

        new LargeValues(new BlobStore(folder)).bound(failure, LargeValues.INLINE_BYTES);

        assertThat(failure.getKind()).isEqualTo("a\uFFFDb\uFFFD");
        assertThat(failure.getMessage()).startsWith("🙂\u001b\u2028x").endsWith("[cut at 64 KiB]");
    }

    @Test
    void shouldShowMoneyAsANumberAndJsonAsJson() {
        AgentResult agent = AgentResult.newBuilder()
                .setName("a")
                .setStatus("succeeded")
                .setAttempt(1)
                .setEnvironment("local")
                .setTokens(TokenCounts.newBuilder().build())
                .setCostUsd("0.10")
                .setAnswer("[1]")
                .setOutput("[1]")
                .build();

        assertThat(PlainJson.of(agent).toString())
                .contains("\"answer\":\"[1]\",\"output\":[1]", "\"cost_usd\":0.10")
                .doesNotContain("null");
    }
}
