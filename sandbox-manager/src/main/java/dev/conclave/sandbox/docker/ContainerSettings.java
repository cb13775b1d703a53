package dev.conclave.sandbox.docker;

import static java.util.Objects.requireNonNullElse;

import com.github.dockerjava.api.model.Capability;
import com.github.dockerjava.api.model.HostConfig;
import com.github.dockerjava.api.model.LogConfig;
import com.github.dockerjava.api.model.Mount;
import com.github.dockerjava.api.model.MountType;
import dev.conclave.protocol.WorkerVariables;
import dev.conclave.sandbox.backend.Account;
import dev.conclave.sandbox.backend.Backend;
import dev.conclave.sandbox.backend.HostAgentPrograms;
import dev.conclave.sandbox.backend.Layout;
import dev.conclave.sandbox.backend.Machine;
import dev.conclave.sandbox.backend.SandboxLaunch;
import dev.conclave.sandbox.backend.SearchPath;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** How the container of one launch is confined, and what it is given. */
record ContainerSettings(Machine machine, SandboxLaunch launch, HostAgentPrograms clis) {
    /** What apt and dpkg need to own files and to change user. None of them reaches past the container's files. */
    private static final List<Capability> FOR_PACKAGES =
            List.of(Capability.CHOWN, Capability.DAC_OVERRIDE, Capability.FOWNER, Capability.SETGID, Capability.SETUID);

    private static final String NO_NEW_PRIVILEGES = "no-new-privileges";

    /** Its policy lets no container connect to a socket of a process on the host, whatever the socket's label. */
    private static final List<String> UNDER_SELINUX = List.of(NO_NEW_PRIVILEGES, "label=disable");

    private static final double FEWEST_CPUS = 0.01;

    /** An image sets these for its own Java. The worker's would obey them too, so they reach the agent by another name. */
    private static final List<String> JVM_OPTIONS = List.of("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS");

    Account user() {
        return launch.asRoot() ? Account.ROOT : machine.server().forAgents();
    }

    /** The engine adds these to the image's own variables. */
    List<String> variables(List<String> ofImage, String programsId) {
        var variables = new TreeMap<>(Layout.VARIABLES);
        variables.put(WorkerVariables.PRIVATE_FOLDERS, "/");
        variables.put(WorkerVariables.PROGRAMS_ID, programsId);
        variables.put("LANG", valueIn(ofImage, "LANG").orElse(Layout.LANG));
        variables.put(
                "PATH",
                Stream.concat(Stream.of(valueIn(ofImage, "PATH").orElse(SearchPath.USUAL)), clis.folders().stream())
                        .collect(Collectors.joining(":")));
        for (String name : JVM_OPTIONS) {
            valueIn(ofImage, name).ifPresent(value -> {
                variables.put(name, "");
                variables.put(WorkerVariables.IMAGE_PREFIX + name, value);
            });
        }
        variables.putAll(launch.environment());
        return variables.entrySet().stream()
                .map(variable -> variable.getKey() + "=" + variable.getValue())
                .toList();
    }

    /** An engine refuses a CPU limit above what it has, and one that lacks a control group refuses any. */
    HostConfig hostConfig(EngineFacts engine) {
        HostConfig config = HostConfig.newHostConfig()
                .withNetworkMode("none")
                .withExtraHosts(Layout.HOST_NAME + ":127.0.0.1")
                .withCapDrop(Capability.ALL)
                .withSecurityOpts(engine.selinux() ? UNDER_SELINUX : List.of(NO_NEW_PRIVILEGES))
                .withInit(true)
                .withMemory(launch.memoryBytes())
                .withMemorySwap(launch.memoryBytes())
                // What is in /dev/shm counts as the container's memory, so that limit serves unless there is another.
                .withShmSize((long) requireNonNullElse(
                                launch.spec().getShmMb(), launch.spec().getMemoryMb())
                        << 20)
                .withRuntime(launch.spec().getRuntime())
                .withPidsLimit((long) Backend.MAX_PROCESSES)
                .withLogConfig(new LogConfig(LogConfig.LoggingType.JSON_FILE, Map.of("max-size", "1m")))
                .withMounts(mounts());
        if (!engine.unenforced().contains("cpus")) {
            config.withNanoCPUs(Math.round(Math.clamp(launch.spec().getCpus(), FEWEST_CPUS, engine.cpus()) * 1e9));
        }
        return launch.asRoot() ? config.withCapAdd(FOR_PACKAGES.toArray(Capability[]::new)) : config;
    }

    private List<Mount> mounts() {
        return Stream.concat(
                        Stream.of(
                                bind(machine.runtime().toString(), Layout.RUNTIME, true),
                                bind(machine.sockets().toString(), Layout.SOCKETS, true)),
                        Stream.concat(clis.mounts().stream(), launch.spec().getMounts().stream())
                                .map(mount -> bind(mount.getSource(), mount.getTarget(), mount.getReadOnly())))
                .toList();
    }

    private static Mount bind(String source, String target, boolean readOnly) {
        return new Mount()
                .withType(MountType.BIND)
                .withSource(source)
                .withTarget(target)
                .withReadOnly(readOnly);
    }

    private static Optional<String> valueIn(List<String> variables, String name) {
        return variables.stream()
                .filter(variable -> variable.startsWith(name + "="))
                .map(variable -> variable.substring(name.length() + 1))
                .findFirst();
    }
}
