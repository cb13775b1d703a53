package dev.conclave.kit.sandboxes;

import java.io.IOException;
import java.net.UnixDomainSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;

/** The folder that every sandbox of a node has mounted, with the bridge's socket and the gateway's. */
public record SocketFolder(Path path) {

    /** Binds or connects, given an address that is valid only during the call. */
    public interface SocketCall<T> {
        T at(UnixDomainSocketAddress address) throws IOException;
    }

    /** Replaces a stale socket with a new one that any user of a sandbox may connect to. */
    public <T> T bind(String name, SocketCall<T> binder) throws IOException {
        // The folder is never made anew: running containers have this very one mounted.
        Files.setPosixFilePermissions(Files.createDirectories(path), PosixFilePermissions.fromString("rwxr-xr-x"));
        Files.deleteIfExists(path.resolve(name));
        T bound = reach(name, binder);
        Files.setPosixFilePermissions(path.resolve(name), PosixFilePermissions.fromString("rw-rw-rw-"));
        return bound;
    }

    /** Makes the call through a short link, since the path of a socket may have only 106 bytes. */
    public <T> T reach(String name, SocketCall<T> call) throws IOException {
        Path holder = Files.createTempDirectory(Path.of("/tmp"), "conclave-");
        Path link = Files.createSymbolicLink(holder.resolve("s"), path);
        try {
            return call.at(UnixDomainSocketAddress.of(link.resolve(name)));
        } finally {
            Files.delete(link);
            Files.delete(holder);
        }
    }
}
