package dev.conclave.bridge;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.conclave.bridge.calls.CallListener;
import dev.conclave.kit.calls.CallOutcome;
import dev.conclave.kit.calls.CallRefusal;
import dev.conclave.kit.calls.CallRequest;
import dev.conclave.kit.calls.JsonPackets;
import dev.conclave.kit.calls.PacketConnection;
import dev.conclave.kit.events.Attempt;
import dev.conclave.kit.sandboxes.GrantView;
import dev.conclave.kit.tokens.Tokens;
import dev.conclave.protocol.Packet;
import dev.conclave.protocol.SocketNames;
import dev.conclave.schemas.Assignment;
import dev.conclave.schemas.Checkout;
import dev.conclave.schemas.Control;
import dev.conclave.schemas.Event;
import dev.conclave.schemas.Grant;
import dev.conclave.schemas.Topics;
import dev.conclave.testing.TestPlatform;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.context.ConfigurableApplicationContext;

/** The bridge's part in a call. The test plays run-api, and a worker that need not keep to the rules. */
@Tag("server")
class CallsTest {
    private static TestPlatform platform;
    private static Attempts attempts;
    private static ConfigurableApplicationContext bridge;

    private final String run = "run-" + UUID.randomUUID();
    private final List<AutoCloseable> opened = new ArrayList<>();
    private DataInputStream worker;

    @BeforeAll
    static void start() throws Exception {
        platform = TestPlatform.create("limits: {output_bytes: 1024}");
        attempts = new Attempts(platform);
        bridge = platform.start(BridgeApplication.SERVICE);
    }

    @AfterAll
    static void stop() throws Exception {
        platform.close();
    }

    @AfterEach
    void hangUp() throws Exception {
        for (AutoCloseable connection : opened) {
            connection.close();
        }
    }

    @Test
    void shouldRecordACallBeforeTheWorkerHearsOfItAndRedactBothRecords() throws IOException {
        String secret = "ghp_" + "a".repeat(30);
        admit(Attempts.shell("true"), 2);
        PacketConnection caller = call(60, "echo", secret);

        String id = nextFrame('C');
        assertThat(controls()).extracting(Control::getAction).containsExactly("exec");
        PacketConnection sandbox = answer(run, id);
        assertThat(sandbox.read().text()).contains(secret);
        sandbox.write(Packet.of(Packet.OUTPUT, secret));
        sandbox.write(Packet.of(Packet.EXIT, "3"));

        assertThat(endOf(caller).exitCode()).isEqualTo(3);
        assertThat(controls()).extracting(Control::getActor).containsExactly("ann", "ann");
        assertThat(controls().getLast().getCall().getOutput()).isEqualTo("[REDACTED]");
        assertThat(controls().toString()).doesNotContain(secret);
    }

    @ParameterizedTest
    @CsvSource({"O, 1025, too_much_output", "O, 40000, broken", "O, 0, broken", "X, 9, broken", "R, 1, broken"})
    void shouldEndTheCallOfAWorkerThatBreaksARule(char type, int length, String ending) throws IOException {
        admit(Attempts.shell("true"), 2);
        PacketConnection caller = call(60, "true");
        PacketConnection sandbox = answer(run, nextFrame('C'));
        sandbox.read();

        sandbox.write(Packet.of(type, "7".repeat(length)));

        assertThat(endOf(caller).ending()).isEqualTo(ending);
    }

    @Test
    void shouldKeepTheTimeForAWorkerThatNeverAnswers() throws IOException {
        admit(Attempts.shell("true"), 2);
        PacketConnection caller = call(1, "true");

        answer(run, nextFrame('C'));

        assertThat(endOf(caller).ending()).isEqualTo(CallOutcome.TIMED_OUT);
    }

    @Test
    void shouldLetNoOtherSandboxAnswer() throws IOException {
        admit(Attempts.shell("true"), 2);
        PacketConnection caller = call(60, "true");
        String id = nextFrame('C');

        assertThatThrownBy(answer("another-token", id)::read).isInstanceOf(IOException.class);

        answer(run, id).write(Packet.of(Packet.EXIT, "0"));
        assertThat(endOf(caller).exitCode()).isZero();
    }

    @Test
    void shouldEndCallsAndOpenNothingOnceAGrantIsOnlyForReports() throws IOException {
        admit(Attempts.shell("true"), 2);
        PacketConnection caller = call(60, "true");
        answer(run, nextFrame('C'));
        GrantView grants = bridge.getBean(GrantView.class);
        Grant narrowed = Grant.newBuilder(grants.ofToken(run).orElseThrow())
                .setReportsOnly(true)
                .build();

        platform.publish(Topics.GRANTS, Tokens.sha256(run), narrowed);

        assertThat(endOf(caller).ending()).isEqualTo(CallOutcome.SANDBOX_ENDED);
        assertThat(call(60, "true").read().type()).isEqualTo(Packet.ABSENT);
        assertThat(grants.ofToken(run)).as("what a gateway sees").isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"local, , 2, no sandbox", "sandbox, check, 2, check job", "sandbox, , 1, earlier release"})
    void shouldRefuseWhereNoCommandMayRun(String environment, String job, int version, String why) throws IOException {
        admit(
                Attempts.shell("true")
                        .setEnvironment(environment)
                        .setCheckout(Checkout.newBuilder().setJob(job).build()),
                version);

        assertThat(JsonPackets.read(call(60, "true").read(), CallRefusal.class).detail())
                .contains(why);
        assertThat(controls()).isEmpty();
    }

    @Test
    void shouldRefuseTheSeventeenthCommand() throws IOException {
        admit(Attempts.shell("true"), 2);
        for (int i = 0; i < 16; i++) {
            call(60, "true");
            answer(run, nextFrame('C'));
        }

        assertThat(JsonPackets.read(call(60, "true").read(), CallRefusal.class).status())
                .isEqualTo(429);
    }

    @Test
    void shouldHangUpOnAWrongServiceToken() throws IOException {
        PacketConnection stranger = dial("not-the-token");

        assertThatThrownBy(stranger::read).isInstanceOf(IOException.class);
    }

    private void admit(Assignment.Builder assignment, int version) throws IOException {
        attempts.grant(run, assignment, null);
        worker = new DataInputStream(Channels.newInputStream(greet("CONCLAVE-WORKER " + version + " " + run)));
        nextFrame('A');
    }

    /** The value of the frame's one field. */
    private String nextFrame(char type) throws IOException {
        assertThat(worker.readNBytes(2)).containsExactly(type, 1);
        worker.readUTF();
        return new String(worker.readNBytes(worker.readInt()), UTF_8);
    }

    private PacketConnection answer(String token, String id) throws IOException {
        SocketChannel channel = greet("CONCLAVE-CALL 2 " + token + " " + id);
        return new PacketConnection(Channels.newInputStream(channel), Channels.newOutputStream(channel), channel);
    }

    private SocketChannel greet(String greeting) throws IOException {
        SocketChannel channel = platform.platform().sockets().reach(SocketNames.BRIDGE, SocketChannel::open);
        opened.add(channel);
        Channels.newOutputStream(channel).write((greeting + "\n").getBytes(UTF_8));
        return channel;
    }

    private PacketConnection call(int timeoutSeconds, String... command) throws IOException {
        PacketConnection wire = dial(platform.platform().serviceToken());
        var exec = new CallRequest.Exec(List.of(command), "", timeoutSeconds);
        wire.write(JsonPackets.of(Packet.REQUEST, new CallRequest(new Attempt(run, "solo", 1), "ann", exec, null)));
        return wire;
    }

    private PacketConnection dial(String token) throws IOException {
        String address = bridge.getBean(CallListener.class).address();
        PacketConnection wire = PacketConnection.over(
                new Socket(InetAddress.ofLiteral("127.0.0.1"), Integer.parseInt(address.replace("127.0.0.1:", ""))));
        opened.add(wire);
        wire.write(Packet.of(Packet.TOKEN, token));
        return wire;
    }

    private static CallOutcome endOf(PacketConnection caller) throws IOException {
        Packet packet = caller.read();
        return packet.type() == Packet.EXIT ? JsonPackets.read(packet, CallOutcome.class) : endOf(caller);
    }

    private List<Control> controls() {
        return attempts.eventsOf(run).stream()
                .map(Event::getControl)
                .filter(Objects::nonNull)
                .toList();
    }
}
