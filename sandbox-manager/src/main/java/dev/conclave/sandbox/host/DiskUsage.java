package dev.conclave.sandbox.host;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.conclave.sandbox.backend.SandboxException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Measures a folder with {@code du}, which follows no link and minds no length of path. */
final class DiskUsage {
    private record Reading(long bytes, boolean whole) {}

    private DiskUsage() {}

    /** An agent that has the server's uid can close a folder to it. Root of a user namespace gets in all the same. */
    static long of(Path folder) throws InterruptedException {
        Reading plain = read(List.of(), folder);
        return plain.whole()
                ? plain.bytes()
                : Math.max(
                        plain.bytes(),
                        read(List.of(SystemTools.path("unshare"), "--map-root-user"), folder)
                                .bytes());
    }

    private static Reading read(List<String> prefix, Path folder) throws InterruptedException {
        var command = new ArrayList<>(prefix);
        command.addAll(List.of(SystemTools.path("du"), "-skx", "--", folder.toString()));
        var builder = new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.DISCARD);
        builder.environment().clear();
        try {
            Process du = builder.start();
            try (InputStream output = du.getInputStream()) {
                boolean whole = du.waitFor() == 0;
                String kibibytes = new String(output.readAllBytes(), ISO_8859_1).split("\t", 2)[0];
                return new Reading(kibibytes.isEmpty() ? 0 : Long.parseLong(kibibytes) << 10, whole);
            } finally {
                du.destroyForcibly();
            }
        } catch (IOException e) {
            throw new SandboxException("Could not measure " + folder + ": " + e.getMessage(), e);
        }
    }
}
