package dev.conclave.standalone.doctor;

import dev.conclave.sandbox.backend.SearchPath;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;

/** Java, the programs that a server calls, and the home. */
final class HostChecks {
    private static final long LITTLE_ROOM = 1L << 30;
    private static final String HOME = "home";

    private HostChecks() {}

    static Path workerRuntime() {
        return Path.of(System.getProperty("conclave.worker", "worker"));
    }

    static List<CheckResult> java(Map<String, String> environment) throws InterruptedException {
        var path = SearchPath.of(environment.getOrDefault("PATH", SearchPath.USUAL));
        List<String> missing = Stream.of("setsid", "setpriv", "unshare")
                .filter(program -> path.find(program).isEmpty())
                .toList();
        return List.of(
                CheckResult.ok("java", Runtime.version() + " in " + System.getProperty("java.home")),
                worker(),
                missing.isEmpty()
                        ? CheckResult.ok("programs", "setsid, setpriv and unshare")
                        : CheckResult.failed(
                                "programs",
                                "The PATH has no " + String.join(" or ", missing)
                                        + ". Install them, for instance with 'apt install util-linux'."));
    }

    static CheckResult home(Path home) {
        Path existing = nearestExisting(home);
        if (!Files.isDirectory(existing) || !Files.isWritable(existing)) {
            return CheckResult.failed(
                    HOME, "Cannot write in " + existing + ". Set CONCLAVE_HOME to a folder of yours.");
        }
        long free = existing.toFile().getUsableSpace();
        String room = String.format(Locale.ROOT, "%s has %.1f GiB free", home, free / (double) (1 << 30));
        if (free < LITTLE_ROOM) {
            return CheckResult.warning(HOME, room + ". Make room: the broker and Postgres stop on a full disk.");
        }
        try {
            boolean open = existing.equals(home)
                    && Files.getPosixFilePermissions(home).contains(PosixFilePermission.OTHERS_WRITE);
            return open
                    ? CheckResult.warning(
                            HOME, "Any user can change the policy in " + home + ". Run 'chmod 700' on it.")
                    : CheckResult.ok(HOME, room);
        } catch (IOException e) {
            return CheckResult.failed(
                    HOME, "Cannot read " + home + " (" + e + "). Set CONCLAVE_HOME to a folder of yours.");
        }
    }

    /** The path itself, or the folder in which it would be made. */
    static Path nearestExisting(Path path) {
        Path parent = path.getParent();
        return Files.exists(path) || parent == null ? path : nearestExisting(parent);
    }

    private static CheckResult worker() throws InterruptedException {
        String fault;
        try {
            var trial = new ProcessBuilder(workerRuntime().resolve("bin/java").toString(), "-version")
                    .redirectErrorStream(true)
                    .redirectOutput(Redirect.DISCARD);
            trial.environment().clear();
            int status = trial.start().waitFor();
            if (status == 0) {
                return CheckResult.ok("worker", "its own Java in " + workerRuntime() + " starts");
            }
            fault = "exit status " + status;
        } catch (IOException e) {
            fault = e.getMessage();
        }
        return CheckResult.failed(
                "worker", "Its Java does not start (" + fault + "). Run 'make build', or unpack the archive again.");
    }
}
