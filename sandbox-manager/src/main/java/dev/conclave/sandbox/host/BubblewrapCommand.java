package dev.conclave.sandbox.host;

import static java.util.Objects.requireNonNull;

import dev.conclave.sandbox.backend.Account;
import dev.conclave.sandbox.backend.Layout;
import dev.conclave.sandbox.backend.Machine;
import dev.conclave.sandbox.backend.SandboxLaunch;
import dev.conclave.sandbox.backend.SnapshotHost;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * The command line of one bubblewrap sandbox, whose files are in a folder on the host. Every tmpfs in it is read-only:
 * a writable one would be memory that no process is charged for.
 */
record BubblewrapCommand(Machine machine, HostView host, Path folder) {
    /** Those of the writable folders in which a setup may leave files, beside the workspace and the home. */
    static final String PRIVATE_FOLDERS = Layout.TMP + ":/var/tmp";

    private static final String FILTER = "seccomp.bpf";

    /** From the name in the folder to the place in the sandbox. */
    private static final Map<String, String> WRITABLE = Map.of(
            "workspace", Layout.WORKSPACE,
            "state", Layout.STATE,
            "home", Layout.HOME,
            "tmp", Layout.TMP,
            "var-tmp", "/var/tmp",
            "shm", "/dev/shm");

    void fillFolder() throws IOException {
        Account agent = machine.server().forAgents();
        for (String name : WRITABLE.keySet()) {
            Path writable = Files.createDirectories(folder.resolve(name));
            Files.setPosixFilePermissions(writable, PosixFilePermissions.fromString("rwxr-xr-x"));
            if (machine.server().isRoot()) {
                Files.setAttribute(writable, "unix:uid", agent.uid());
                Files.setAttribute(writable, "unix:gid", agent.gid());
            }
        }
        Files.write(folder.resolve(FILTER), SeccompFilter.program());
        for (var file : ownEtc().entrySet()) {
            Files.setPosixFilePermissions(
                    Files.writeString(folder.resolve(file.getKey()), file.getValue()),
                    PosixFilePermissions.fromString("rw-r--r--"));
        }
    }

    void give(SnapshotHost.GivenFile file) throws IOException {
        Path target = folder.resolve("state").resolve(file.name());
        try (InputStream content = file.content().get()) {
            Files.copy(content, target);
        }
        Files.setPosixFilePermissions(target, PosixFilePermissions.fromString("rw-r--r--"));
    }

    List<String> line(Path bwrap, SandboxLaunch launch) {
        var line = new ArrayList<String>();
        // Bubblewrap takes the filter only as an open file, which a Java process cannot pass on.
        add(line, "/bin/sh", "-c", "exec \"$@\" 9<\"$0\"", folder.resolve(FILTER));
        add(line, bwrap, "--seccomp", 9, "--die-with-parent", "--cap-drop", "ALL");
        add(line, "--unshare-pid", "--unshare-net", "--unshare-ipc", "--unshare-uts", "--unshare-cgroup-try");
        add(line, "--hostname", Layout.HOST_NAME, "--proc", "/proc", "--dev", "/dev");
        WRITABLE.forEach((name, target) -> put(line, "--bind", folder.resolve(name), target));
        ownEtc().keySet().forEach(name -> put(line, "--ro-bind", folder.resolve(name), "/etc/" + name));
        put(line, "--ro-bind", machine.runtime(), Layout.RUNTIME);
        put(line, "--ro-bind", machine.sockets(), Layout.SOCKETS);
        List<Path> emptied = addHost(line);
        Stream.concat(host.clis().mounts().stream(), launch.spec().getMounts().stream())
                .forEach(mount ->
                        put(line, mount.getReadOnly() ? "--ro-bind" : "--bind", mount.getSource(), mount.getTarget()));
        emptied.forEach(path -> add(line, "--remount-ro", path));
        add(line, "--remount-ro", "/dev", "--remount-ro", "/", "--chdir", Layout.WORKSPACE);
        if (machine.server().isRoot()) {
            addDropOfRoot(line);
        } else {
            // Under an overlay bubblewrap is root of a user namespace, which the agent must not take after.
            Account agent = machine.server().forAgents();
            add(line, "--unshare-user", "--uid", agent.uid(), "--gid", agent.gid(), "--");
        }
        line.addAll(launch.command());
        return line;
    }

    /** Adds the host's files, outer paths first, and returns the folders that it covered with empty ones. */
    private List<Path> addHost(List<String> line) {
        List<Path> covered = host.covered(machine.offLimits().existing());
        var emptied = new ArrayList<Path>();
        for (Path path : Stream.concat(host.shown().stream(), covered.stream())
                .sorted()
                .distinct()
                .toList()) {
            if (!covered.contains(path)) {
                put(line, "--ro-bind-try", path, path);
            } else if (Files.isDirectory(path)) {
                add(line, "--tmpfs", path);
                emptied.add(path);
            } else {
                add(line, "--ro-bind", "/dev/null", path);
            }
        }
        host.links().forEach((link, target) -> put(line, "--symlink", target, link));
        return emptied;
    }

    /**
     * Under root, bubblewrap's own {@code --uid} would still be root for the host's files. So root makes the mounts,
     * which may come from folders that only it can enter, and then gives way for good to a real other user.
     */
    private void addDropOfRoot(List<String> line) {
        Account agent = machine.server().forAgents();
        add(line, "--cap-add", "CAP_SETUID", "--cap-add", "CAP_SETGID", "--cap-add", "CAP_SETPCAP", "--");
        add(line, SystemTools.path("setpriv"), "--reuid", agent.uid(), "--regid", agent.gid(), "--clear-groups");
        add(line, "--inh-caps=-all", "--bounding-set=-all", "--no-new-privs", "--");
    }

    /** The host's own would name its users and its network. */
    private Map<String, String> ownEtc() {
        Account agent = machine.server().forAgents();
        return Map.of(
                "passwd", "root:x:0:0::/:/bin/sh\n" + agent.passwdLine(),
                "group", "root:x:0:\n" + agent.groupLine(),
                "hosts", "127.0.0.1 localhost " + Layout.HOST_NAME + "\n::1 localhost\n",
                "nsswitch.conf", "passwd: files\ngroup: files\nhosts: files\n");
    }

    /** Left to itself, bubblewrap makes the folders above a target for their owner alone, who may be root. */
    private static void put(List<String> line, String option, Object source, Object target) {
        Path parent = requireNonNull(Path.of(target.toString()).getParent());
        if (parent.getNameCount() > 0) {
            add(line, "--dir", parent);
        }
        add(line, option, source, target);
    }

    private static void add(List<String> line, Object... words) {
        Arrays.stream(words).map(Object::toString).forEach(line::add);
    }
}
