package dev.conclave.sandbox.backend;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** A user and a group, by number. */
public record Account(int uid, int gid) {
    public static final Account ROOT = new Account(0, 0);

    /** Not 1000, which is a person on most machines, who could then read the sandbox's token. */
    private static final Account UNPRIVILEGED = new Account(65_532, 65_532);

    /** The one that this process runs as. */
    public static Account ofServer() throws IOException {
        List<String> status = Files.readAllLines(Path.of("/proc/self/status"), StandardCharsets.ISO_8859_1);
        return new Account(effective(status, "Uid:"), effective(status, "Gid:"));
    }

    public boolean isRoot() {
        return uid == 0;
    }

    /** Whom the agents of a server with this account run as: the same, so that mounts work, but never root. */
    public Account forAgents() {
        return isRoot() ? UNPRIVILEGED : this;
    }

    /** Its line in a sandbox's {@code /etc/passwd}. */
    public String passwdLine() {
        return "agent:x:" + uid + ":" + gid + "::" + Layout.HOME + ":/bin/sh\n";
    }

    /** Its line in a sandbox's {@code /etc/group}. */
    public String groupLine() {
        return "agent:x:" + gid + ":\n";
    }

    private static int effective(List<String> status, String field) {
        String line =
                status.stream().filter(l -> l.startsWith(field)).findFirst().orElseThrow();
        return Integer.parseUnsignedInt(line.split("\\s+", -1)[2]);
    }
}
