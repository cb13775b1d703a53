package dev.conclave.kit.config;

import dev.conclave.kit.tokens.Tokens;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.function.Supplier;

/** The folder that holds all the state of one server. Only its owner may enter it. */
public record Home(Path root) {
    /** Opens the folder, creating it if need be. */
    public static Home open(Path root) throws IOException {
        Path absolute = root.toAbsolutePath().normalize();
        if (!Files.isDirectory(absolute)) {
            Files.setPosixFilePermissions(
                    Files.createDirectories(absolute), PosixFilePermissions.fromString("rwx------"));
        }
        return new Home(absolute);
    }

    /** A folder in the home, created if need be, that only the owner may enter even if the home is open to others. */
    public Path folder(String name) {
        try {
            return Files.createDirectories(
                    root.resolve(name),
                    PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
        } catch (IOException e) {
            throw new UncheckedIOException("Could not create " + root.resolve(name), e);
        }
    }

    /** The token that may do everything through the REST API. */
    public String adminToken() {
        return secret("admin.token");
    }

    /** The name of this node among the nodes that share a broker. */
    public String nodeId() {
        return kept("node.id", () -> Tokens.random().substring(0, 12));
    }

    /** The random secret in the named file, which the first call writes with mode 0600. */
    public String secret(String fileName) {
        return kept(fileName, Tokens::random);
    }

    private String kept(String fileName, Supplier<String> first) {
        Path file = root.resolve(fileName);
        try {
            if (Files.notExists(file)) {
                Path partial = Files.createTempFile(root, fileName, ".partial");
                Files.writeString(partial, first.get() + "\n", StandardOpenOption.SYNC);
                Files.move(partial, file, StandardCopyOption.ATOMIC_MOVE);
            }
            String value = Files.readString(file).strip();
            if (value.isEmpty()) {
                throw new IllegalStateException(file + " is empty. Restore it, or delete it to have a new one made.");
            }
            return value;
        } catch (IOException e) {
            throw new UncheckedIOException("Could not read or write " + file, e);
        }
    }
}
