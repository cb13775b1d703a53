package dev.conclave.sandbox.docker;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.github.dockerjava.api.exception.NotFoundException;
import com.github.dockerjava.api.model.HostConfig;
import com.github.dockerjava.api.model.Mount;
import com.github.dockerjava.api.model.MountType;
import dev.conclave.sandbox.backend.Layout;
import dev.conclave.sandbox.backend.Machine;
import dev.conclave.sandbox.backend.SandboxException;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The container that the manager itself runs in, if {@code CONCLAVE_CONTAINER} names one. The engine takes the source of
 * a mount for a path of its host, so each is replaced by the volume or host folder that the manager has at that path.
 */
final class OwnContainer {
    private static final String VARIABLE = "CONCLAVE_CONTAINER";

    /**
     * One of the manager's own mounts.
     *
     * @param source the name of a volume, or a path of the host
     */
    record Held(Path path, MountType type, String source, boolean writable) {}

    private final Machine machine;
    private final Engine engine;
    private final String name;
    private @Nullable List<Held> held;

    OwnContainer(Machine machine, Engine engine) {
        this.machine = machine;
        this.engine = engine;
        name = machine.environment().getOrDefault(VARIABLE, "");
    }

    /** Engines before version 26 mount only whole volumes, so a sandbox gets the one with all copies of the runtime. */
    String runtimeFolder() {
        return name.isEmpty()
                ? Layout.RUNTIME
                : Layout.RUNTIME + "/" + machine.runtime().getFileName();
    }

    /** The settings, with the source of each mount as the engine knows it. */
    HostConfig translated(HostConfig config) {
        if (name.isEmpty()) {
            return config;
        }
        List<Held> own = held();
        return config.withMounts(requireNonNull(config.getMounts()).stream()
                .map(mount -> Layout.RUNTIME.equals(mount.getTarget())
                        ? mount.withSource(String.valueOf(machine.runtime().getParent()))
                        : mount)
                .map(mount -> translated(mount, own))
                .toList());
    }

    /** @throws SandboxException if the engine cannot give a sandbox what the manager sees at the source */
    static Mount translated(Mount wanted, List<Held> own) {
        Path path = Path.of(requireNonNull(wanted.getSource()));
        Held holder = own.stream()
                .filter(mount -> path.startsWith(mount.path()))
                .max(Comparator.comparingInt(mount -> mount.path().getNameCount()))
                .orElseThrow(() -> new SandboxException("sandbox-manager runs in a container, and " + path
                        + " is not mounted into it. Give it a volume or a folder of the host at that path."));
        boolean readOnly = requireNonNullElse(wanted.getReadOnly(), false);
        if (!readOnly && !holder.writable()) {
            throw new SandboxException(path + " is to be writable, but sandbox-manager's container has it read-only.");
        }
        if (holder.type() == MountType.VOLUME && !path.equals(holder.path())) {
            throw new SandboxException(path + " is only a part of the volume " + holder.source() + ". Mount all of "
                    + holder.path() + ", or give that part a volume of its own.");
        }
        return new Mount()
                .withType(holder.type())
                .withSource(Path.of(holder.source())
                        .resolve(holder.path().relativize(path))
                        .toString())
                .withTarget(wanted.getTarget())
                .withReadOnly(readOnly);
    }

    /** A container's mounts never change, so the engine is asked once. */
    private synchronized List<Held> held() {
        if (held == null) {
            try {
                held = requireNonNull(
                                engine.client().inspectContainerCmd(name).exec().getMounts())
                        .stream()
                        .map(mount -> new Held(
                                Path.of(requireNonNull(mount.getDestination()).getPath()),
                                mount.getName() == null ? MountType.BIND : MountType.VOLUME,
                                requireNonNullElse(mount.getName(), mount.getSource()),
                                requireNonNullElse(mount.getRW(), false)))
                        .filter(mount -> !mount.source().isEmpty())
                        .toList();
            } catch (NotFoundException e) {
                throw new SandboxException(
                        VARIABLE + " is " + name + ", but the engine has no such container. Set it to the name or id of"
                                + " the container that sandbox-manager runs in.",
                        e);
            }
        }
        return held;
    }
}
