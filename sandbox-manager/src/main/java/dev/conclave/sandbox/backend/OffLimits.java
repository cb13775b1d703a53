package dev.conclave.sandbox.backend;

import dev.conclave.schemas.Mount;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;

/** What no sandbox may see: Conclave's home, its configuration and secrets, and the engine's socket. */
public record OffLimits(List<Path> paths) {
    /** Those that exist now, with their links resolved. */
    public List<Path> existing() {
        return paths.stream()
                .flatMap(path -> SearchPath.real(path).stream())
                .distinct()
                .toList();
    }

    /**
     * A profile's mounts with their links resolved, so that what was checked is what is mounted, and outer ones first.
     *
     * @throws SandboxException if one is missing, or would show what is off limits, or would hide the worker
     */
    public List<Mount> checked(List<Mount> mounts) {
        return withCheckedTargets(mounts.stream()
                .map(mount -> Mount.newBuilder(mount)
                        .setSource(source(mount.getSource()))
                        .build())
                .toList());
    }

    /** The same for mounts whose sources are somewhere else. */
    public static List<Mount> withCheckedTargets(List<Mount> mounts) {
        return mounts.stream()
                .map(mount -> Mount.newBuilder(mount)
                        .setTarget(target(mount.getTarget()))
                        .build())
                .sorted(Comparator.comparing(Mount::getTarget))
                .toList();
    }

    private String source(String source) {
        Path real = SearchPath.real(source)
                .filter(_ -> source.startsWith("/"))
                .orElseThrow(() -> new SandboxException("The source of a mount, " + source
                        + ", is not the absolute path of something that exists. Create it, or correct the profile."));
        for (Path hidden : existing()) {
            if (hidden.startsWith(real) || real.startsWith(hidden)) {
                throw new SandboxException("The mount of " + source + " is refused: it would open " + hidden
                        + " to the agent, and with it Conclave's secrets or the container engine."
                        + " Mount a folder that neither holds that nor lies in it.");
            }
        }
        return real.toString();
    }

    private static String target(String target) {
        Path path = Path.of(target).normalize();
        if (!path.isAbsolute() || path.getNameCount() == 0 || path.startsWith(Layout.RESERVED)) {
            throw new SandboxException("The target of a mount cannot be " + target
                    + ". Give an absolute path other than / and outside " + Layout.RESERVED + ".");
        }
        return path.toString();
    }
}
