package dev.conclave.sandbox.supervision;

import dev.conclave.kit.document.Value;

/**
 * The {@code sandbox} section of the configuration.
 *
 * @param slots the most attempts that this manager runs at once
 * @param warm how many sandboxes it keeps started for each shape that is in use
 * @param snapshotCacheMb how much of its disk the unpacked snapshots may take that no attempt uses
 */
public record SandboxSettings(int slots, int warm, int snapshotCacheMb) {
    public static SandboxSettings read(Value sandbox) {
        return new SandboxSettings(
                sandbox.get("slots").integer(1, 4096).orElse(16),
                sandbox.get("warm").integer(0, 64).orElse(2),
                sandbox.get("snapshot_cache_mb").integer(0, Integer.MAX_VALUE).orElse(10_240));
    }
}
