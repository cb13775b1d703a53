package dev.conclave.sandbox.supervision;

import dev.conclave.kit.tokens.Tokens;
import dev.conclave.protocol.WorkerVariables;
import dev.conclave.sandbox.backend.Backend;
import dev.conclave.sandbox.backend.Sandbox;
import dev.conclave.sandbox.backend.SandboxLaunch;
import dev.conclave.schemas.SandboxSpec;
import java.util.Map;
import java.util.function.Function;

/** A sandbox whose worker waits at the bridge. Its token opens nothing until the scheduler has been told the hash. */
record IdleSandbox(Sandbox sandbox, String tokenSha256) {
    /** Starts the worker with a new token, by one of the backend's ways to start. */
    static IdleSandbox open(Backend backend, SandboxSpec spec, Function<SandboxLaunch, Sandbox> start) {
        String token = Tokens.random();
        var launch = new SandboxLaunch(
                WorkerRuntime.command(backend.runtimeFolder()), Map.of(WorkerVariables.SANDBOX_TOKEN, token), spec);
        return new IdleSandbox(start.apply(launch), Tokens.sha256(token));
    }

    boolean hasEnded() {
        return sandbox.exit().isDone();
    }
}
