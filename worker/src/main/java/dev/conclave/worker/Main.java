package dev.conclave.worker;

import dev.conclave.protocol.WorkerVariables;
import dev.conclave.worker.agent.Timing;
import dev.conclave.worker.agent.WorkerEnvironment;
import dev.conclave.worker.remote.Uplink;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;

/** The entry point of {@code worker.jar}. */
public final class Main {
    /** Taking a sandbox down costs more than all the rest of a short run, whose result should have the cores first. */
    private static final Duration LAST_WAIT = Duration.ofMillis(120);

    private Main() {}

    public static void main(String[] arguments) {
        Worker worker;
        try {
            worker = new Worker(sandboxOf(System.getenv()), Timing.USUAL);
        } catch (IOException | IllegalArgumentException e) {
            System.err.println("The worker cannot start: " + e.getMessage());
            Runtime.getRuntime().halt(2);
            return;
        }
        Runtime.getRuntime().addShutdownHook(new Thread(worker::stop, "stop"));
        int status = worker.run();
        if (status == 0) {
            LockSupport.parkNanos(LAST_WAIT.toNanos());
        }
        System.exit(status);
    }

    private static WorkerEnvironment sandboxOf(Map<String, String> environment) throws IOException {
        return environment.containsKey(WorkerVariables.TLS_HOST)
                ? Uplink.open(environment, Timing.USUAL.gatewayPatience()).sandbox()
                : WorkerEnvironment.of(environment);
    }
}
