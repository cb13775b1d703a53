package dev.conclave.sandbox.supervision;

import static java.util.Objects.requireNonNull;

import dev.conclave.kit.tokens.Tokens;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.util.FileSystemUtils;

/** The manager's own copy of the worker's runtime, which no rebuild or upgrade takes from under a live sandbox. */
public record WorkerRuntime(Path folder) {
    private static final Logger LOG = LoggerFactory.getLogger(WorkerRuntime.class);

    /** Copies the runtime that was built, unless there is a copy with its id. */
    public static WorkerRuntime install(Path built, Path copies) throws IOException {
        if (!Files.isRegularFile(built.resolve("id"))) {
            throw new IllegalStateException(
                    built + " is not the worker's runtime: it has no file id. Run `make build`.");
        }
        String id = Files.readString(built.resolve("id"));
        Path copy = copies.resolve(Tokens.sha256(id).substring(0, 16));
        if (Files.notExists(copy)) {
            Path partial = Files.createTempDirectory(copies, "partial-");
            copyTree(built.toRealPath(), partial);
            if (!Files.readString(built.resolve("id")).equals(id)) {
                throw new IllegalStateException(built + " changed while it was copied. Start again after the build.");
            }
            Files.move(partial, copy, StandardCopyOption.ATOMIC_MOVE);
        }
        return new WorkerRuntime(copy);
    }

    /** How to start the worker of a runtime that a sandbox has at that place. */
    static List<String> command(String runtime) {
        return List.of(
                runtime + "/bin/java",
                "@" + runtime + "/jvm.options",
                "-XX:AOTCache=" + runtime + "/worker.aot",
                "-jar",
                runtime + "/app/worker.jar");
    }

    /** Removes the copies of other builds. The caller knows that no sandbox uses one. */
    public void removeOthers() {
        try (Stream<Path> copies = Files.list(requireNonNull(folder.getParent()))) {
            for (Path other : copies.filter(copy -> !copy.equals(folder)).toList()) {
                FileSystemUtils.deleteRecursively(other);
            }
        } catch (IOException e) {
            LOG.atWarn().addKeyValue("cause", e.toString()).log("Could not remove an old runtime of the worker");
        }
    }

    /** Keeps the times, which the AOT cache checks, and lets any user read, whatever the umask of the build was. */
    private static void copyTree(Path from, Path to) throws IOException {
        try (Stream<Path> tree = Files.walk(from)) {
            for (Path source : tree.toList()) {
                Path target = to.resolve(from.relativize(source));
                if (!source.equals(from)) {
                    Files.copy(source, target, StandardCopyOption.COPY_ATTRIBUTES, LinkOption.NOFOLLOW_LINKS);
                }
                if (!Files.isSymbolicLink(target)) {
                    boolean runs = Files.getPosixFilePermissions(source).contains(PosixFilePermission.OWNER_EXECUTE);
                    Files.setPosixFilePermissions(
                            target, PosixFilePermissions.fromString(runs ? "rwxr-xr-x" : "rw-r--r--"));
                }
            }
        }
    }
}
