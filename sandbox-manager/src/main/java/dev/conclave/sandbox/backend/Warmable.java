package dev.conclave.sandbox.backend;

import dev.conclave.schemas.Mount;
import dev.conclave.schemas.SandboxSpec;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.List;
import java.util.stream.Stream;

/** A backend whose sandboxes cost nothing while they wait, and so may be started before any agent needs them. */
public interface Warmable extends Backend {
    /**
     * What a sandbox holds on to from its start, beyond what its spec says.
     *
     * @param base the image's id, or whatever else stands for its programs
     * @param mounted the identity of each mounted file and folder: a mount keeps showing one that has been replaced
     */
    record Makeup(Object base, List<String> mounted) {
        public static Makeup of(Object base, HostAgentPrograms clis, SandboxSpec spec) {
            return new Makeup(
                    base,
                    Stream.concat(clis.mounts().stream(), spec.getMounts().stream())
                            .map(Makeup::identityOf)
                            .toList());
        }

        private static String identityOf(Mount mount) {
            try {
                return mount.getSource()
                        + Files.readAttributes(Path.of(mount.getSource()), BasicFileAttributes.class)
                                .fileKey();
            } catch (IOException e) {
                throw new SandboxException("The mount " + mount.getSource() + " cannot be read: " + e, e);
            }
        }
    }

    /** What such a sandbox would be made of now. One that was started from another makeup is out of date. */
    Makeup makeup(SandboxSpec spec);

    /** Starts a sandbox in which only the worker will run until {@link #onAssigned}. */
    default Sandbox startAhead(SandboxLaunch launch) {
        return start(launch);
    }

    /** An agent is about to run in a sandbox that was started ahead. */
    default void onAssigned(Sandbox sandbox) {}
}
