package dev.conclave.runapi.plan;

import dev.conclave.schemas.Mount;
import dev.conclave.schemas.SandboxSpec;
import java.util.List;

/** The sandbox that an agent gets. */
public record Sandbox(String backend, String image, int memoryMb, double cpus, String user, List<HostMount> mounts) {
    public static final String AUTO = "auto";

    /** The backend that isolates nothing, and so is used only where the operator names it. */
    public static final String PROCESS = "process";

    public record HostMount(String source, String target, boolean readOnly) {}

    public Sandbox on(String otherBackend, String otherImage) {
        return new Sandbox(otherBackend, otherImage, memoryMb, cpus, user, mounts);
    }

    public SandboxSpec toSpec() {
        return SandboxSpec.newBuilder()
                .setBackend(backend)
                .setImage(image)
                .setMemoryMb(memoryMb)
                .setCpus(cpus)
                .setUser(user)
                .setMounts(mounts.stream()
                        .map(mount -> Mount.newBuilder()
                                .setSource(mount.source())
                                .setTarget(mount.target())
                                .setReadOnly(mount.readOnly())
                                .build())
                        .toList())
                .build();
    }
}
