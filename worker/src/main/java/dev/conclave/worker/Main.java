package dev.conclave.worker;

import dev.conclave.protocol.WorkerVariables;
import dev.conclave.worker.agent.Timing;
import dev.conclave.worker.agent.WorkerEnvironment;
import dev.conclave.worker.checkout.SnapshotUnpacker;
import dev.conclave.worker.remote.Uplink;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;

/** The entry point of {@code worker.jar}. */
public final class Main {
    /** Taking a sandbox down costs more than all the rest of a short run, whose result should have the cores first. */
    private static final Duration LAST_WAIT = Duration.ofMillis(120);

    private Main() {}

    /** With arguments it runs no attempt, and only unpacks the snapshot files that they name. */
    public static void main(String[] arguments) {
        if (arguments.length > 0) {
            System.exit(unpack(List.of(arguments)));
        }
        Worker worker;
        try {
            worker = new Worker(sandboxOf(System.getenv()), Timing.USUAL);
        } catch (IOException | IllegalArgumentException e) {
            System.err.println("The worker cannot start: " + e.getMessage());
            Runtime.getRuntime().halt(2);
            return;
        }
        Runtime.getRuntime().addShutdownHook(new Thread(worker::stop, "stop"));
        if (System.getenv().containsKey(WorkerVariables.ENDS_WITH_INPUT)) {
            Thread.ofPlatform().daemon().name("manager-watch").start(Main::endWithInput);
        }
        int status = worker.run();
        if (status == 0) {
            LockSupport.parkNanos(LAST_WAIT.toNanos());
        }
        System.exit(status);
    }

    /** The kernel signals a child whose parent dies only once it has asked for that, which a new one has not yet. */
    private static void endWithInput() {
        try {
            System.in.transferTo(OutputStream.nullOutputStream());
        } catch (IOException e) {
            System.err.println("The pipe from the manager broke. " + e);
        }
        System.exit(1);
    }

    private static int unpack(List<String> files) {
        try {
            SnapshotUnpacker.unpack(files, System.getenv());
            return 0;
        } catch (IOException | InterruptedException | RuntimeException e) {
            System.err.println("The snapshot cannot be unpacked: " + e.getMessage());
            return 1;
        }
    }

    private static WorkerEnvironment sandboxOf(Map<String, String> environment) throws IOException {
        return environment.containsKey(WorkerVariables.TLS_HOST)
                ? Uplink.open(environment, Timing.USUAL.gatewayPatience()).sandbox()
                : WorkerEnvironment.of(environment);
    }
}
