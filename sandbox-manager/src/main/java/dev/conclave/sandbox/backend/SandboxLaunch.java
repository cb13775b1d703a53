package dev.conclave.sandbox.backend;

import dev.conclave.schemas.SandboxSpec;
import java.util.List;
import java.util.Map;

/**
 * What to start. It says nothing of an agent: the worker learns its task later, from the bridge.
 *
 * @param command the main process, by its absolute path inside the sandbox
 * @param environment its variables, beyond those that the backend sets; they never appear in a command line
 */
public record SandboxLaunch(List<String> command, Map<String, String> environment, SandboxSpec spec) {
    public boolean asRoot() {
        return spec.getUser().equals("root");
    }

    public long memoryBytes() {
        return (long) spec.getMemoryMb() << 20;
    }

    @Override
    public String toString() {
        return "Launch of " + command;
    }
}
