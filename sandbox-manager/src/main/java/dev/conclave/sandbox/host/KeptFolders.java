package dev.conclave.sandbox.host;

import dev.conclave.sandbox.backend.Machine;
import dev.conclave.sandbox.backend.SandboxException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** The folders of bubblewrap sandboxes that have ended, kept so that new ones can start from them. */
final class KeptFolders {
    private static final String OVERLAY =
            "cd \"$1\" && \"$2\" -t overlay -o \"$3\" overlay \"$4\" && shift 4 && exec \"$@\"";

    private final Machine machine;
    private final Path folders;
    private final Set<Path> held = ConcurrentHashMap.newKeySet();

    KeptFolders(Machine machine) {
        this.machine = machine;
        folders = machine.scratch().resolve("snapshots");
    }

    /** Moves the folder here, and returns where it is. */
    Path keep(Path folder) {
        Path kept = folders.resolve(folder.getFileName());
        held.add(kept);
        try {
            Files.createDirectories(folders);
            return Files.move(folder, kept);
        } catch (IOException e) {
            held.remove(kept);
            throw new SandboxException("Could not keep " + folder + ": " + e, e);
        }
    }

    void remove(Path kept) {
        HostSandboxes.removeOrLog(kept);
        held.remove(kept);
    }

    void sweep() {
        Toolchains.children(folders).stream()
                .filter(folder -> !held.contains(folder))
                .forEach(HostSandboxes::removeOrLog);
    }

    /**
     * The words before a command that is to see the kept files in the folder, with every change going to the folder
     * itself. The mount is in a namespace of the command's own, and so ends with it. Without root, the command runs as
     * root of a user namespace. Bubblewrap's own {@code --overlay} is newer than most distributions' bubblewrap.
     *
     * @param work an empty folder for the kernel
     */
    List<String> overlay(Path kept, Path folder, Path work) {
        // These are relative, since a comma or a colon in the home's path would be taken for a separator.
        Path scratch = machine.scratch();
        boolean root = machine.server().isRoot();
        // Only root may have the redirects that let a folder of the lower layer be renamed. Unless it is volatile, an
        // overlay flushes the whole disk when it ends.
        String options = "lowerdir=%s,upperdir=%s,workdir=%s,volatile,%s"
                .formatted(
                        scratch.relativize(kept),
                        scratch.relativize(folder),
                        scratch.relativize(work),
                        root ? "redirect_dir=on" : "userxattr");
        return List.of(
                SystemTools.path("unshare"),
                root ? "-m" : "-rm",
                SystemTools.path("sh"),
                "-c",
                OVERLAY,
                "sh",
                scratch.toString(),
                SystemTools.path("mount"),
                options,
                folder.toString());
    }
}
