package dev.conclave.acceptance;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.conclave.protocol.Frame;
import dev.conclave.protocol.FrameField;
import dev.conclave.protocol.Greetings;
import dev.conclave.protocol.SocketNames;
import dev.conclave.protocol.Status;
import dev.conclave.sandbox.backend.Machine;
import dev.conclave.sandbox.backend.Sandbox;
import dev.conclave.worker.process.Exit;
import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.SocketException;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;

/**
 * A worker with no process, which speaks the real protocols to a bridge and a gateway. An agent whose command is {@code
 * hold} prints a line every 10 s and calls a model every 10 minutes, until its crowd is released. One whose command is
 * {@code wait} does nothing, and any other answers at once.
 */
final class SimulatedSandbox implements Sandbox {
    private static final int LINE_MS = 10_000;
    private static final int LINES_A_CALL = 60;
    private static final String CALL =
            "{\"model\": \"claude-bench\", \"max_tokens\": 10, \"messages\": [{\"role\": \"user\", \"content\": \"Hi\"}]}";

    /** What the sandboxes of one benchmark share. */
    static final class Crowd {
        final Path sockets;
        final LongAdder holding = new LongAdder();
        final LongAdder lines = new LongAdder();
        final LongAdder calls = new LongAdder();
        final LongAdder faults = new LongAdder();
        private volatile CountDownLatch release = new CountDownLatch(1);

        Crowd(Path sockets) {
            this.sockets = sockets;
        }

        void release() {
            CountDownLatch held = release;
            release = new CountDownLatch(1);
            held.countDown();
        }
    }

    private final String id = Machine.newSandboxName();
    private final Crowd crowd;
    private final String token;
    private final CompletableFuture<Exit> exit = new CompletableFuture<>();
    private final Thread worker;

    SimulatedSandbox(Crowd crowd, String token) {
        this.crowd = crowd;
        this.token = token;
        worker = Thread.ofVirtual().start(this::work);
    }

    @Override
    public String id() {
        return id;
    }

    @Override
    public Optional<Image> image() {
        return Optional.empty();
    }

    @Override
    public CompletableFuture<Exit> exit() {
        return exit;
    }

    @Override
    public void pause() {
        throw new UnsupportedOperationException("The benchmark pauses nothing");
    }

    @Override
    public void resume() {
        throw new UnsupportedOperationException("The benchmark pauses nothing");
    }

    @Override
    public void terminate() {
        kill();
    }

    @Override
    public void kill() {
        exit.complete(new Exit(137, false, ""));
        worker.interrupt();
    }

    @Override
    public void remove() {
        kill();
    }

    private void work() {
        try {
            // A bridge with too many waiting turns the oldest away, which then comes back.
            while (!converse()) {
                Thread.sleep(1000);
            }
            exit.complete(new Exit(0, false, ""));
        } catch (IOException | InterruptedException e) {
            exit.complete(new Exit(1, false, e.toString()));
        }
    }

    /** False if it got no assignment. */
    private boolean converse() throws IOException, InterruptedException {
        try (SocketChannel bridge = connect(SocketNames.BRIDGE)) {
            OutputStream out = Channels.newOutputStream(bridge);
            var in = new DataInputStream(new BufferedInputStream(Channels.newInputStream(bridge), 256));
            String assignment;
            try {
                out.write(Greetings.worker(token));
                assignment = Frame.read(in).get(FrameField.JSON);
            } catch (IOException turnedAway) {
                return false;
            }
            if (assignment.contains("[\"hold\"]")) {
                hold(in, out);
            } else if (assignment.contains("[\"wait\"]")) {
                Thread.sleep(Duration.ofDays(1));
            }
            out.write(new Frame(Frame.VERDICT)
                    .put(FrameField.STATUS, Status.SUCCEEDED)
                    .put(FrameField.ANSWER, "done")
                    .encode());
            // Whether the bridge says so or the grant is withdrawn first, the end comes as the end of the stream.
            in.transferTo(OutputStream.nullOutputStream());
            return true;
        }
    }

    private void hold(DataInputStream in, OutputStream out) throws IOException, InterruptedException {
        CountDownLatch release = crowd.release;
        crowd.holding.increment();
        try {
            ThreadLocalRandom random = ThreadLocalRandom.current();
            int turn = random.nextInt(LINES_A_CALL);
            for (int number = 1;
                    !release.await(number == 1 ? random.nextInt(LINE_MS) : LINE_MS, TimeUnit.MILLISECONDS);
                    number++) {
                out.write(new Frame(Frame.MESSAGE)
                        .put(FrameField.NUMBER, number)
                        .put(FrameField.KIND, "text")
                        .put(FrameField.CONTENT, "A line of output. ".repeat(5) + number)
                        .encode());
                crowd.lines.increment();
                if (Frame.read(in).type() != Frame.ACKNOWLEDGED) {
                    crowd.faults.increment();
                }
                if (number % LINES_A_CALL == turn) {
                    (callModel() ? crowd.calls : crowd.faults).increment();
                }
            }
        } finally {
            crowd.holding.decrement();
        }
    }

    private boolean callModel() throws IOException, InterruptedException {
        try (SocketChannel gateway = connect(SocketNames.GATEWAY)) {
            OutputStream out = Channels.newOutputStream(gateway);
            out.write(Greetings.gateway(token));
            out.write(
                    ("POST /v1/messages HTTP/1.1\r\nHost: 127.0.0.1\r\nConnection: close\r\nContent-Type: application/json\r\nContent-Length: "
                                    + CALL.length() + "\r\n\r\n" + CALL)
                            .getBytes(UTF_8));
            return new String(Channels.newInputStream(gateway).readAllBytes(), UTF_8).startsWith("HTTP/1.1 200");
        }
    }

    private SocketChannel connect(String socket) throws IOException, InterruptedException {
        while (true) {
            try {
                return SocketChannel.open(UnixDomainSocketAddress.of(crowd.sockets.resolve(socket)));
            } catch (SocketException backlogIsFull) {
                Thread.sleep(100);
            }
        }
    }
}
