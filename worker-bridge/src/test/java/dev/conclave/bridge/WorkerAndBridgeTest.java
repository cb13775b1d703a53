package dev.conclave.bridge;

import static dev.conclave.bridge.Attempts.shell;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.kit.blobs.LargeValues;
import dev.conclave.schemas.AgentFinished;
import dev.conclave.schemas.Artifact;
import dev.conclave.schemas.Event;
import dev.conclave.schemas.LargeValue;
import dev.conclave.schemas.Message;
import dev.conclave.schemas.ToolUse;
import dev.conclave.testing.TestPlatform;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.context.ConfigurableApplicationContext;

/** The real worker, the bridge and a real broker. */
@Tag("server")
class WorkerAndBridgeTest {
    private static final String KEY = "sk-ant-api03-" + "made_up0".repeat(5);

    private static TestPlatform platform;
    private static Attempts attempts;
    private static ConfigurableApplicationContext bridge;

    @TempDir
    Path folder;

    @BeforeAll
    static void start() throws Exception {
        platform = TestPlatform.create("{}");
        attempts = new Attempts(platform);
        bridge = platform.start(BridgeApplication.SERVICE);
    }

    @AfterAll
    static void stop() throws Exception {
        platform.close();
    }

    @Test
    void shouldHoldAWorkerUntilItsGrantAndThenGiveItALargeTaskWhole() throws Exception {
        CompletableFuture<Integer> worker = attempts.startWorker("warm", folder);

        attempts.grant(
                "warm", shell("wc -c; echo $CONCLAVE_RUN/$CONCLAVE_AGENT").setTask("x".repeat(300_000)), null);

        assertThat(worker.get(1, TimeUnit.MINUTES)).isZero();
        assertThat(attempts.awaitEnd("warm").getAnswer()).isEqualTo("300000\nwarm/solo");
        assertThat(attempts.eventsOf("warm")).allSatisfy(event -> {
            assertThat(event.getAgent()).isEqualTo("solo");
            assertThat(event.getSource()).isEqualTo("worker-bridge");
        });
    }

    @Test
    void shouldKeepALongLineWholeAsAnArtifactAndRedactIt() throws Exception {
        String script = "head -c 12000000 /dev/zero | tr '\\0' x; echo ' " + KEY
                + "'; echo '{\"type\":\"result\",\"content\":\"fine\"}'";

        AgentFinished end = attempts.run("long", shell(script).setOutput("jsonl"), folder);

        assertThat(end.getAnswer()).isEqualTo("fine");
        Message line = attempts.messagesOf("long").getFirst();
        assertThat(line.getTruncated()).isTrue();
        assertThat(line.getContent()).isEqualTo("x".repeat(LargeValues.PREVIEW_CHARACTERS));
        String whole =
                new String(platform.blobs().read(line.getArtifacts().getFirst().getSha256()), UTF_8);
        assertThat(whole.length()).isEqualTo(12_000_011);
        assertThat(whole.substring(11_999_999)).isEqualTo("x [REDACTED]");
    }

    @Test
    void shouldRedactMessagesAndTheOutcomeButNeverAnArtifact() throws Exception {
        String lines = """
                {"type":"tool_call","tool":"shell","id":"1","content":"echo KEY"}
                {"type":"tool_result","id":"1","content":"KEY","exit_code":0}
                {"type":"result","content":{"a":"\\nKEY"},"reasoning":"KEY","confidence":80,"evidence":["KEY"]}
                """.replace("KEY", KEY);

        AgentFinished end = attempts.run(
                "secret",
                shell("tee $CONCLAVE_OUT/copy")
                        .setOutput("jsonl")
                        .setTask(lines)
                        .setOutputSchema("{}"),
                folder);

        assertThat(attempts.eventsOf("secret").toString()).doesNotContain("made_up");
        assertThat(end.getOutput()).isEqualTo("{\"a\":\"\\n[REDACTED]\"}");
        assertThat(end.getEvidence()).isEqualTo("[\"[REDACTED]\"]");
        assertThat(end.getConfidence()).isEqualTo(80);
        ToolUse tool = attempts.messagesOf("secret").get(1).getTool();
        assertThat(List.of(tool.getName(), tool.getCommand(), tool.getOutputSummary(), tool.getExitCode()))
                .containsExactly("shell", "echo [REDACTED]", "[REDACTED]", 0);
        assertThat(tool.getDurationMs()).isNotNull();
        assertThat(platform.blobs().read(end.getArtifacts().getFirst().getSha256()))
                .asString(UTF_8)
                .isEqualTo(lines);
    }

    @Test
    void shouldReplaceOnlyNulAndBytesThatAreNotUtf8() throws Exception {
        AgentFinished end = attempts.run("bytes", shell("printf 'a\\000b\\377c\\033[0m caf\\303\\251'"), folder);

        assertThat(end.getAnswer()).isEqualTo("a\uFFFDb\uFFFDc\033[0m café");
        assertThat(attempts.messagesOf("bytes").getFirst().getContent()).isEqualTo(end.getAnswer());
    }

    @Test
    void shouldReportAFailureWithTheEndOfStandardError() throws Exception {
        AgentFinished end = attempts.run("fails", shell("echo bad " + KEY + " >&2; exit 3"), folder);

        assertThat(end.getExitCode()).isEqualTo(3);
        assertThat(end.getFailure().getKind()).isEqualTo("exit_code");
        assertThat(end.getFailure().getMessage()).endsWith("bad [REDACTED]");
    }

    @Test
    void shouldLoseNothingAndKeepOrderThroughARestart() throws Exception {
        attempts.grant("restart", shell("seq 30000; until [ -e go ]; do sleep 0.02; done; seq 30001 40000"), null);
        CompletableFuture<Integer> worker = attempts.startWorker("restart", folder);
        attempts.awaitMessage("restart", "1");

        bridge.close();
        Files.createFile(folder.resolve("workspace/go"));
        bridge = platform.start(BridgeApplication.SERVICE);

        assertThat(worker.get(2, TimeUnit.MINUTES)).isZero();
        var firstOfEachId = new LinkedHashMap<String, Event>();
        attempts.eventsOf("restart").forEach(event -> firstOfEachId.putIfAbsent(event.getId(), event));
        assertThat(firstOfEachId.values().stream()
                        .map(event -> event.getMessage() == null
                                ? "end"
                                : event.getMessage().getContent())
                        .toList())
                .isEqualTo(Stream.concat(IntStream.rangeClosed(1, 40_000).mapToObj(Integer::toString), Stream.of("end"))
                        .toList());
        assertThat(attempts.awaitEnd("restart").getAnswer()).isInstanceOf(LargeValue.class);
    }

    @Test
    void shouldStopTheAgentAndGiveNoVerdictOnSigterm() throws Exception {
        attempts.grant("term", shell("trap 'echo last; exit' TERM; echo first; sleep 600 & wait"), null);
        Process worker = attempts.startWorkerProcess("term", folder);
        try {
            attempts.awaitMessage("term", "first");
            List<ProcessHandle> agent = worker.descendants().toList();

            worker.destroy();

            assertThat(worker.waitFor(1, TimeUnit.MINUTES)).isTrue();
            assertThat(agent)
                    .isNotEmpty()
                    .allMatch(process -> process.info().command().isEmpty());
            assertThat(attempts.eventsOf("term")).allMatch(event -> event.getMessage() != null);
            assertThat(attempts.messagesOf("term"))
                    .extracting(Message::getContent)
                    .containsExactly("first", "last");
        } finally {
            worker.destroyForcibly();
        }
    }

    @Test
    void shouldPassNamesAndArgumentsAsUtf8WhenThereIsNoLocale() throws Exception {
        attempts.grant(
                "accents",
                shell("cat é.txt; echo \"ü $WORD\"; cp é.txt $CONCLAVE_OUT/ñ.txt")
                        .setFiles("{\"süd/é.txt\": \"日本\\n\"}")
                        .setWorkingDirectory("süd")
                        .setEnv("{\"WORD\": \"it's ß\"}"),
                null);

        assertThat(attempts.startWorkerProcess("accents", folder).waitFor()).isZero();

        AgentFinished end = attempts.awaitEnd("accents");
        assertThat(end.getAnswer()).isEqualTo("日本\nü it's ß");
        assertThat(end.getArtifacts()).extracting(Artifact::getName).containsExactly("ñ.txt");
    }
}
