package dev.conclave.sandbox;

import dev.conclave.kit.document.Value;

/**
 * The {@code sandbox} section of the configuration.
 *
 * @param slots the most attempts that this manager runs at once
 */
public record SandboxSettings(int slots) {
    static SandboxSettings read(Value sandbox) {
        return new SandboxSettings(sandbox.get("slots").integer(1, 4096).orElse(16));
    }
}
