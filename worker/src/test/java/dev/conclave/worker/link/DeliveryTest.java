package dev.conclave.worker.link;

import static dev.conclave.worker.Fixture.json;
import static dev.conclave.worker.Fixture.shell;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.protocol.Frame;
import dev.conclave.worker.Fixture;
import dev.conclave.worker.Worker;
import dev.conclave.worker.json.JsonFields;
import dev.conclave.worker.json.WorkerJson;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.Channels;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The worker against a socket that the test answers frame by frame. The bridge's own tests join the real two. */
class DeliveryTest {
    private static final JsonFields LIMITS = json("""
            {"line_bytes": 1000, "output_bytes": 1000000, "artifact_bytes": 100, "artifacts": 2, "text_bytes": 100,
             "messages": 50, "message_bytes": 100000}""");

    @TempDir
    Path folder;

    private ServerSocketChannel server;
    private SocketChannel channel;
    private DataInputStream in;
    private Worker worker;
    private CompletableFuture<Integer> status;

    @BeforeEach
    void start() throws IOException {
        server = ServerSocketChannel.open(StandardProtocolFamily.UNIX)
                .bind(UnixDomainSocketAddress.of(folder.resolve("bridge.sock")));
        worker = new Worker(Fixture.sandbox(folder), Fixture.QUICK);
        status = CompletableFuture.supplyAsync(
                worker::run, task -> Thread.ofPlatform().start(task));
    }

    @AfterEach
    void stop() throws IOException {
        worker.stop();
        channel.close();
        server.close();
    }

    @Test
    void shouldResendWhatWasNotAcknowledged() throws Exception {
        JsonFields assignment = shell("echo a; echo b; echo c; printf xyz >$CONCLAVE_OUT/f");
        admit(assignment);
        assertThat(List.of(next("content"), next("content"))).containsExactly("a", "b");
        send(new Frame(Frame.ACKNOWLEDGED).put("number", 1));
        channel.close();

        admit(assignment);

        assertThat(List.of(next("number"), next("number"), next("name"))).containsExactly("2", "3", "f");
        assertThat(in.readNBytes(3)).asString(UTF_8).isEqualTo("xyz");
        assertThat(next("answer")).isEqualTo("a\nb\nc");
        assertThat(status).isNotDone();
        send(new Frame(Frame.DONE));
        assertThat(status.get()).isZero();
    }

    @Test
    void shouldStopAnAgentAtTheLimitOnMessages() throws Exception {
        admit(shell("yes"));

        for (int number = 1; number <= 50; number++) {
            assertThat(next("number")).isEqualTo(Integer.toString(number));
        }
        assertThat(next("failure_message")).contains("limits.output_bytes");
    }

    @Test
    void shouldCutATextBetweenCharactersAndReplaceHalfOfOne() throws Exception {
        String lines = "{\"type\":\"tool_call\",\"tool\":\"shell\",\"content\":\"\\ud83d!\"}\n"
                + "{\"type\":\"tool_result\",\"content\":\"\",\"exit_code\":2}\n"
                + "{\"type\":\"result\",\"content\":\"x" + "é".repeat(60) + "\"}";
        admit(shell("cat").with("task", lines).with("output", "jsonl"));

        assertThat(next("command")).isEqualTo("\uFFFD!");
        assertThat(next("failed")).isEqualTo("true");
        assertThat(next("truncated")).isEqualTo("true");
        assertThat(next("answer")).isEqualTo("x" + "é".repeat(32) + " [cut at limits.output_line_bytes]");
    }

    @Test
    void shouldCheckACommandAgainstItsSchema() throws Exception {
        admit(shell("echo '[]'").with("output_schema", json("{\"type\": \"object\"}")));

        assertThat(next("content")).isEqualTo("[]");
        assertThat(next("failure_kind")).isEqualTo("bad_output");
    }

    @Test
    void shouldReportAnAgentThatCannotStart() throws Exception {
        admit(shell("true").with("files", json("{\"a\": \"\", \"a/b\": \"\"}")));

        assertThat(next("failure_kind")).isEqualTo("sandbox");
    }

    @Test
    void shouldGiveNoVerdictWhenStopped() throws Exception {
        admit(shell("echo ready; exec sleep 600"));
        assertThat(next("content")).isEqualTo("ready");
        send(new Frame(Frame.ACKNOWLEDGED).put("number", 1));

        worker.stop();

        assertThat(status.get()).isOne();
        assertThat(in.read()).isEqualTo(-1);
    }

    @Test
    void shouldDeliverTheArtifactsOfAnAgentThatEndedJustBeforeTheStop() throws Exception {
        JsonFields assignment = shell("printf xyz >$CONCLAVE_OUT/f");
        admit(assignment);
        assertThat(next("name")).isEqualTo("f");

        Thread stop = Thread.ofPlatform().start(worker::stop);
        while (stop.isAlive() && stop.getState() != Thread.State.TIMED_WAITING) {
            Thread.onSpinWait();
        }
        channel.close();
        admit(assignment);

        assertThat(next("name")).isEqualTo("f");
        assertThat(in.readNBytes(3)).asString(UTF_8).isEqualTo("xyz");
        assertThat(next("status")).isEqualTo("succeeded");
        send(new Frame(Frame.DONE));
        assertThat(status.get()).isZero();
    }

    @Test
    void shouldStopTheAgentAndGiveUpWhenRefused() throws Exception {
        admit(shell("echo $$; exec sleep 600"));
        long agent = Long.parseLong(next("content"));

        send(new Frame(Frame.REFUSED).put("reason", "a rule"));

        assertThat(status.get()).isOne();
        assertThat(ProcessHandle.of(agent).flatMap(process -> process.info().command()))
                .isEmpty();
    }

    private void admit(JsonFields assignment) throws IOException {
        channel = server.accept();
        in = new DataInputStream(Channels.newInputStream(channel));
        assertThat(in.readNBytes(28)).asString(UTF_8).isEqualTo("CONCLAVE-WORKER 3 the-token\n");
        JsonFields sent = JsonFields.EMPTY.with("assignment", assignment).with("limits", LIMITS);
        send(new Frame(Frame.ASSIGNMENT).put("json", WorkerJson.write(sent)));
    }

    private String next(String field) throws IOException {
        return Frame.read(in).get(field);
    }

    private void send(Frame frame) throws IOException {
        Channels.newOutputStream(channel).write(frame.encode());
    }
}
