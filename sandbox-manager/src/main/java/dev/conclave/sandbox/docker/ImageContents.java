package dev.conclave.sandbox.docker;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.github.dockerjava.api.DockerClient;
import com.github.dockerjava.api.exception.NotFoundException;
import dev.conclave.sandbox.backend.Account;
import dev.conclave.sandbox.backend.Layout;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Optional;
import org.apache.commons.compress.archivers.tar.TarArchiveInputStream;

/**
 * What a start needs to know of the files in an image.
 *
 * @param glibc whether the worker's runtime can run in it
 * @param passwd its {@code /etc/passwd}
 * @param group its {@code /etc/group}
 */
record ImageContents(boolean glibc, String passwd, String group) {
    private static final int LARGEST_FILE = 1 << 20;
    private static final List<String> GLIBC_LOADERS =
            List.of("/lib64/ld-linux-x86-64.so.2", "/lib/ld-linux-aarch64.so.1");

    /** Reads them from a container that has not been started. */
    static ImageContents read(DockerClient client, String container) {
        // Alpine's gcompat has a loader of glibc's name, which is not enough for Java.
        boolean glibc = GLIBC_LOADERS.stream()
                        .anyMatch(loader -> file(client, container, loader).isPresent())
                && file(client, container, "/etc/alpine-release").isEmpty();
        return new ImageContents(
                glibc,
                file(client, container, "/etc/passwd").orElse(""),
                file(client, container, "/etc/group").orElse(""));
    }

    /**
     * The folders of a sandbox, and a name for its user, which ssh, Node and others insist on. They go into the
     * container's own file system, so the engine removes them whoever owns them.
     */
    InputStream additionsFor(Account user) {
        var archive = new Archive()
                .folder(Layout.WORKSPACE, user, 0755)
                .folder(Layout.HOME, user, 0755)
                .folder(Layout.STATE, user, 0755)
                .folder(Layout.TMP, Account.ROOT, 01777);
        if (!user.isRoot()) {
            archive.file("/etc/passwd", withFirst(user.passwdLine(), passwd));
            archive.file("/etc/group", withFirst(user.groupLine(), group));
        }
        return archive.finish();
    }

    /** The first line wins, should the image have the same name or number. */
    private static byte[] withFirst(String line, String lines) {
        return (line + lines).getBytes(UTF_8);
    }

    private static Optional<String> file(DockerClient client, String container, String path) {
        try (var tar = new TarArchiveInputStream(
                client.copyArchiveFromContainerCmd(container, path).exec())) {
            return tar.getNextEntry() == null
                    ? Optional.empty()
                    : Optional.of(new String(tar.readNBytes(LARGEST_FILE), UTF_8));
        } catch (NotFoundException e) {
            return Optional.empty();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
