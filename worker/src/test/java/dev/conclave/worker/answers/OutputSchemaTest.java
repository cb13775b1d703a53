package dev.conclave.worker.answers;

import static dev.conclave.worker.Fixture.describe;
import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.protocol.FailureKind;
import dev.conclave.worker.Fixture;
import dev.conclave.worker.agent.Outcome;
import dev.conclave.worker.claude.ClaudeCodeDialect;
import dev.conclave.worker.json.WorkerJson;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class OutputSchemaTest {
    private static final String VERDICT = """
            {"type": "object", "required": ["verdict"], "properties": {"verdict": {"$ref": "#/$defs/v"}},
             "$defs": {"v": {"enum": ["approve", "reject"]}}}""";

    @ParameterizedTest
    @ValueSource(strings = {"{\"verdict\": \"approve\"}", "Here:\n```json\n{\"verdict\": \"approve\"}\n```\nBye."})
    void shouldMakeTheCheckedValueTheOutput(String reply) {
        assertThat(WorkerJson.write(Fixture.answerOf(check(VERDICT, reply)).output()))
                .isEqualTo("{\"verdict\":\"approve\"}");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {"type": "string"} | 42 | "42"
            {"type": "integer"} | 42 | 42
            {"enum": ["yes", "no"]} | yes | "yes"
            {"required": ["answer"]} | {"answer": "a"} | {"answer":"a"}
            {"$schema": "http://json-schema.org/draft-07/schema#", "type": "array"} | [1.10] | [1.10]
            """)
    void shouldAcceptValuesOfEveryType(String schema, String reply, String output) {
        assertThat(WorkerJson.write(Fixture.answerOf(check(schema, reply)).output()))
                .isEqualTo(output);
    }

    @Test
    void shouldNameWhatIsWrong() {
        assertThat(describe(check(VERDICT, "{\"verdict\": \"maybe\"}")))
                .startsWith("bad_output")
                .contains("/verdict", "approve");
    }

    @Test
    void shouldFailClaudeCodeWhenItSucceedsWithProse() throws IOException {
        Outcome claimed =
                Fixture.replay(new ClaudeCodeDialect(new Fixture()), "claude-code/structured-output-missing", 0);

        assertThat(describe(OutputSchema.check("{\"required\": [\"a\"]}", claimed)))
                .startsWith("bad_output: The answer is not JSON");
    }

    @Test
    void shouldLeaveAFailureAsItIs() {
        Outcome failure = Outcome.failed(FailureKind.BUDGET, "spent");

        assertThat(OutputSchema.check(VERDICT, failure)).isSameAs(failure);
    }

    @Test
    void shouldNeverFetchAReference(@TempDir Path folder) throws IOException {
        try (var server = ServerSocketChannel.open().bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0))) {
            String url = "http://127.0.0.1:" + server.socket().getLocalPort() + "/schema.json";
            String file =
                    Files.writeString(folder.resolve("any.json"), "{}").toUri().toString();

            for (String target : List.of(url, file)) {
                assertThat(describe(check("{\"$ref\": \"" + target + "\"}", "{}")))
                        .contains("output_schema cannot be used");
            }

            server.configureBlocking(false);
            assertThat(server.accept()).isNull();
        }
    }

    private static Outcome check(String schema, String reply) {
        return OutputSchema.check(schema, new Outcome.Succeeded(AnswerParser.read(reply), 0));
    }
}
