package dev.conclave.sandbox.supervision;

import dev.conclave.kit.tokens.Tokens;
import dev.conclave.sandbox.backend.Backend;
import dev.conclave.sandbox.backend.Launch;
import dev.conclave.sandbox.backend.Sandbox;
import dev.conclave.schemas.SandboxSpec;
import java.util.Map;
import java.util.function.Function;

/** A sandbox whose worker waits at the bridge. Its token opens nothing until the scheduler has been told the hash. */
record Berth(Sandbox sandbox, String tokenSha256) {
    /** Starts the worker with a new token, by one of the backend's ways to start. */
    static Berth open(Backend backend, SandboxSpec spec, Function<Launch, Sandbox> start) {
        String token = Tokens.random();
        var launch = new Launch(
                WorkerRuntime.command(backend.runtimeFolder()), Map.of("CONCLAVE_SANDBOX_TOKEN", token), spec);
        return new Berth(start.apply(launch), Tokens.sha256(token));
    }

    boolean hasEnded() {
        return sandbox.exit().isDone();
    }
}
