package dev.conclave.worker.calls;

import dev.conclave.protocol.Packet;
import dev.conclave.worker.agent.PausableDeadline;
import dev.conclave.worker.agent.Session;
import dev.conclave.worker.agent.SetupException;
import dev.conclave.worker.json.JsonFields;
import dev.conclave.worker.json.WorkerJson;
import dev.conclave.worker.link.CallConnection;
import dev.conclave.worker.process.ProcessTree;
import dev.conclave.worker.process.ProgramLaunch;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

/**
 * One command that someone runs beside the agent. The bridge keeps its time and counts its output, and hangs up to stop
 * it. What a command leaves in the background when it exits by itself stays, until the agent ends.
 */
final class Execution {
    /** As from a shell. */
    static final int NOT_STARTED = 127;

    private static final String MARK = "CONCLAVE_CALL";

    private final Process process;
    private final CallConnection line;
    private final String id;
    private final Path scratch;
    private final Duration grace;
    private final CountDownLatch drained = new CountDownLatch(2);
    private final AtomicInteger busyReaders = new AtomicInteger();

    private Execution(Process process, CallConnection line, String id, Path scratch, Duration grace) {
        this.process = process;
        this.line = line;
        this.id = id;
        this.scratch = scratch;
        this.grace = grace;
    }

    /** Empty if the program could not be started, which the caller has then been told. */
    static Optional<Execution> start(Session session, String id, JsonFields request, CallConnection line)
            throws IOException {
        List<String> command =
                request.list("command").stream().map(WorkerJson::asText).toList();
        var launch = new ProgramLaunch(command, session.with(Map.of(MARK, id)).environment(), "");
        Path scratch = session.scratch().resolve("call-" + id);
        try {
            byte[] input = Base64.getDecoder().decode(request.text("input", ""));
            Path inputFile = Files.write(Files.createDirectories(scratch).resolve("stdin"), input);
            Process process = launch.builder(session.directory(), scratch)
                    .redirectInput(inputFile.toFile())
                    .start();
            return Optional.of(
                    new Execution(process, line, id, scratch, session.timing().stopGrace()));
        } catch (SetupException | IOException e) {
            remove(scratch);
            line.write(Packet.ERRORS, e.getMessage() + "\n");
            line.writeExit(NOT_STARTED);
            return Optional.empty();
        }
    }

    ProcessHandle process() {
        return process.toHandle();
    }

    /** Sends the output and the exit status, until the bridge hangs up. */
    void watch() throws IOException, InterruptedException {
        Thread.ofPlatform().daemon().name("call-output").start(() -> send(process.getInputStream(), Packet.OUTPUT));
        Thread.ofPlatform().daemon().name("call-errors").start(() -> send(process.getErrorStream(), Packet.ERRORS));
        Thread.ofPlatform().daemon().name("call-exit").start(this::sendExit);
        line.awaitHangUp();
        if (process.isAlive()) {
            new ProcessTree(List.of(process()), MARK + "=" + id).end(grace);
        }
        remove(scratch);
    }

    private void send(InputStream stream, char type) {
        try {
            byte[] chunk = new byte[Packet.MOST_BYTES];
            for (int length = stream.read(chunk); length >= 0; length = stream.read(chunk)) {
                busyReaders.incrementAndGet();
                try {
                    line.write(type, chunk, length);
                } finally {
                    busyReaders.decrementAndGet();
                }
            }
        } catch (IOException hungUp) {
            // The pipe stays open: a program that died of its closing would leave its children behind.
        } finally {
            drained.countDown();
        }
    }

    private void sendExit() {
        try {
            int status = process.waitFor();
            PausableDeadline.awaitUnlessIdle(drained, grace, () -> busyReaders.get() > 0);
            line.writeExit(status);
        } catch (IOException | InterruptedException hungUp) {
            line.close();
        }
    }

    private static void remove(Path scratch) throws IOException {
        if (Files.isDirectory(scratch)) {
            try (Stream<Path> files = Files.list(scratch)) {
                for (Path file : files.toList()) {
                    Files.delete(file);
                }
            }
            Files.delete(scratch);
        }
    }
}
