package dev.conclave.bridge;

import static dev.conclave.bridge.Attempts.shell;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.bridge.calls.ExecSettings;
import dev.conclave.kit.service.Service;
import dev.conclave.protocol.Frame;
import dev.conclave.protocol.SocketNames;
import dev.conclave.schemas.Event;
import dev.conclave.schemas.Failure;
import dev.conclave.testing.TestPlatform;
import java.io.DataInputStream;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** What the bridge does with a peer that does not keep to the protocol. */
@Tag("server")
class RulesTest {
    private static final int MOST_WAITING = 4;
    private static final byte[] VERDICT = frame('V', Map.of("status", "succeeded", "answer", "a"));

    private static TestPlatform platform;
    private static Attempts attempts;

    private final String run = "run-" + UUID.randomUUID();

    @BeforeAll
    static void start() throws Exception {
        platform = TestPlatform.create("limits: {artifact_bytes: 10, output_bytes: 1024}");
        attempts = new Attempts(platform);
        platform.start(new Service<>(
                "worker-bridge",
                BridgeApplication.class,
                Set.of(),
                (_, _) -> new BridgeApplication.Settings(MOST_WAITING, ExecSettings.LOOPBACK, null),
                (_, _) -> Map.of()));
    }

    @AfterAll
    static void stop() throws Exception {
        platform.close();
    }

    static Stream<Named<List<byte[]>>> violations() {
        byte[] hugeField = {'M', 1, 0, 7, 'c', 'o', 'n', 't', 'e', 'n', 't', 127, 0, 0, 0};
        return Stream.of(
                Named.of("an unknown frame", List.of(new byte[] {'?'})),
                Named.of("a field of 2 GB", List.of(hugeField)),
                Named.of("another's identity", List.of(frame('M', Map.of("agent", "other")))),
                Named.of("an unknown kind", List.of(frame('M', Map.of("number", "1", "kind", "git", "content", "")))),
                Named.of("a gap in the numbers", List.of(message(1, "a"), message(3, "c"))),
                Named.of("too many messages", List.of(message(100_001, "a"))),
                Named.of("too many bytes", List.of(message(1, "x".repeat(1_100_000)))),
                Named.of("too large a file", List.of(frame('F', Map.of("name", "a", "bytes", "11")))),
                Named.of("a name that climbs", List.of(frame('F', Map.of("name", "../a", "bytes", "0")))),
                Named.of("too many files", Collections.nCopies(257, frame('F', Map.of("name", "a", "bytes", "0")))),
                Named.of("cancelled", List.of(frame('V', Map.of("status", "cancelled")))),
                Named.of("lost", List.of(failure("lost"))),
                Named.of("revoked", List.of(failure("revoked"))),
                Named.of("timeout", List.of(failure("timeout"))),
                Named.of("a confidence of 101", List.of(success("confidence", "101"))),
                Named.of("output that is no JSON", List.of(success("output", "{"))),
                Named.of("evidence that is no array", List.of(success("evidence", "{}"))));
    }

    @ParameterizedTest
    @MethodSource("violations")
    void shouldEndTheAttemptOfAWorkerThatBreaksARule(List<byte[]> frames) throws IOException {
        attempts.grant(run, shell("true"), null);
        try (SocketChannel worker = admitted()) {
            for (byte[] frame : frames) {
                send(worker, frame);
            }

            Failure failure = attempts.awaitEnd(run).getFailure();
            assertThat(failure.getKind()).isEqualTo("bad_output");
            assertThat(failure.getMessage()).startsWith("The bridge refused");
        }
    }

    @Test
    void shouldPublishNothingTwiceForAWorkerThatConnectsAgain() throws IOException {
        attempts.grant(run, shell("true"), null);
        try (SocketChannel first = admitted()) {
            send(first, message(1, "first"));
            assertThat(nextType(first)).isEqualTo('K');
            assertThat(attempts.messagesOf(run)).hasSize(1);

            try (SocketChannel second = admitted()) {
                assertThat(nextType(first)).isEqualTo(-1);
                send(second, message(1, "changed"));
                assertThat(nextType(second)).isEqualTo('K');
                send(second, VERDICT);
                assertThat(nextType(second)).isEqualTo('D');
            }
        }
        try (SocketChannel third = admitted()) {
            send(third, failure("budget"));
            assertThat(nextType(third)).isEqualTo('D');
        }

        assertThat(attempts.eventsOf(run)).extracting(Event::getType).containsExactly("message", "agent.finished");
    }

    @Test
    void shouldCloseTheConnectionWhenTheGrantIsWithdrawn() throws IOException {
        attempts.grant(run, shell("true"), null);
        try (SocketChannel worker = admitted()) {
            attempts.withdraw(run);

            assertThat(nextType(worker)).isEqualTo(-1);
        }
    }

    @Test
    void shouldCloseTheConnectionWhenTheGrantLapses() throws IOException {
        attempts.grant(run, shell("true"), null);
        try (SocketChannel worker = admitted()) {
            attempts.grant(run, shell("true"), Instant.now().plusMillis(300));

            assertThat(nextType(worker)).isEqualTo(-1);
        }
    }

    @Test
    void shouldTakeNothingFromATokenWithNoGrant() throws IOException {
        try (SocketChannel worker = connect("CONCLAVE-WORKER 1 " + run + "\n")) {
            send(worker, new byte[] {'M'});

            assertThat(nextType(worker)).isEqualTo(-1);
        }
    }

    @Test
    void shouldRefuseAGreetingThatItDoesNotKnow() throws IOException {
        for (String greeting : List.of("CONCLAVE-WORKER 4 token\n", "GET / HTTP/1.1\n", "x".repeat(513))) {
            try (SocketChannel worker = connect(greeting)) {
                assertThat(nextType(worker)).isEqualTo('R');
            }
        }
    }

    @Test
    void shouldDropTheOldestWaiterAndStillAdmitAWorker() throws IOException {
        attempts.grant(run, shell("true"), null);
        var waiters = new ArrayList<SocketChannel>();
        for (int i = 0; i < MOST_WAITING; i++) {
            waiters.add(connect(""));
        }

        admitted().close();

        assertThat(nextType(waiters.getFirst())).isEqualTo(-1);
        for (SocketChannel waiter : waiters) {
            waiter.close();
        }
    }

    private SocketChannel admitted() throws IOException {
        SocketChannel worker = connect("CONCLAVE-WORKER 1 " + run + "\n");
        assertThat(nextType(worker)).isEqualTo('A');
        return worker;
    }

    private static SocketChannel connect(String greeting) throws IOException {
        SocketChannel channel = platform.platform().sockets().reach(SocketNames.BRIDGE, SocketChannel::open);
        send(channel, greeting.getBytes(UTF_8));
        return channel;
    }

    private static void send(SocketChannel channel, byte[] bytes) throws IOException {
        Channels.newOutputStream(channel).write(bytes);
    }

    /** Reads a frame and returns its type, or -1 once the bridge has closed the connection. */
    private static int nextType(SocketChannel channel) throws IOException {
        var in = new DataInputStream(Channels.newInputStream(channel));
        int type = in.read();
        for (int left = type < 0 ? 0 : in.readByte(); left > 0; left--) {
            in.skipNBytes(in.readShort());
            in.skipNBytes(in.readInt());
        }
        return type;
    }

    private static byte[] message(long number, String content) {
        return frame('M', Map.of("number", Long.toString(number), "kind", "text", "content", content));
    }

    private static byte[] failure(String kind) {
        return frame('V', Map.of("status", "failed", "failure_kind", kind, "failure_message", "so I say"));
    }

    private static byte[] success(String field, String value) {
        return frame('V', Map.of("status", "succeeded", "answer", "a", field, value));
    }

    private static byte[] frame(char type, Map<String, String> fields) {
        var frame = new Frame(type);
        fields.forEach(frame::put);
        return frame.encode();
    }
}
