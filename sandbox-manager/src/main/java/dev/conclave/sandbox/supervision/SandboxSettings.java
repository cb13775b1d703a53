package dev.conclave.sandbox.supervision;

import dev.conclave.kit.document.Value;

/**
 * The {@code sandbox} section of the configuration.
 *
 * @param slots the most attempts that this manager runs at once
 * @param warm how many sandboxes it keeps started for each shape that is in use
 */
public record SandboxSettings(int slots, int warm) {
    public static SandboxSettings read(Value sandbox) {
        return new SandboxSettings(
                sandbox.get("slots").integer(1, 4096).orElse(16),
                sandbox.get("warm").integer(0, 64).orElse(2));
    }
}
