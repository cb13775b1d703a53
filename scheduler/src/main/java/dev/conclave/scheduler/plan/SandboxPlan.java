package dev.conclave.scheduler.plan;

import dev.conclave.kit.sandboxes.BackendKind;
import dev.conclave.schemas.Mount;
import dev.conclave.schemas.SandboxSpec;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The sandbox that an agent gets.
 *
 * @param shmMb null for as much as the memory
 * @param runtime null for the engine's default
 */
public record SandboxPlan(
        String backend,
        String image,
        int memoryMb,
        double cpus,
        String user,
        List<HostMount> mounts,
        @Nullable Integer shmMb,
        @Nullable String runtime) {
    /** In a profile or a run file, what the settings prefer. In a plan, the first of the local backends that works. */
    public static final String AUTO = "auto";

    /** What {@code auto} chooses from, in the order in which a manager tries them. */
    public static final List<String> LOCAL_BACKENDS =
            List.of(BackendKind.DOCKER.alias(), BackendKind.BUBBLEWRAP.alias());

    public record HostMount(String source, String target, boolean readOnly) {}

    public SandboxPlan on(String otherBackend) {
        return new SandboxPlan(otherBackend, image, memoryMb, cpus, user, mounts, shmMb, runtime);
    }

    public SandboxSpec toSpec() {
        return SandboxSpec.newBuilder()
                .setBackend(backend)
                .setImage(image)
                .setMemoryMb(memoryMb)
                .setCpus(cpus)
                .setUser(user)
                .setShmMb(shmMb)
                .setRuntime(runtime)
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
