package dev.conclave.sandbox.backend;

import dev.conclave.schemas.SandboxSpec;
import java.io.InputStream;
import java.util.List;
import java.util.function.Supplier;

/** A backend that can keep the files of a sandbox that has ended, and give each new sandbox a cheap copy of them. */
public interface SnapshotHost extends Backend {
    /** A file for a sandbox's state folder. */
    record GivenFile(String name, long bytes, Supplier<InputStream> content) {}

    /** The files of one sandbox. Nothing changes them, whatever a sandbox does to its copy. */
    interface KeptFiles {
        Sandbox start(SandboxLaunch launch);

        /** The caller knows that no sandbox uses them. What cannot be removed now is left to {@link Backend#sweep}. */
        void remove();
    }

    /** What such a sandbox would now find in {@link dev.conclave.protocol.WorkerVariables#PROGRAMS_ID}. */
    String programsId(SandboxSpec spec);

    /** Starts a sandbox whose files may be kept. */
    Sandbox startWith(SandboxLaunch launch, List<GivenFile> files);

    /** Keeps the files of such a sandbox once it has ended. The caller still removes the sandbox. */
    KeptFiles keep(Sandbox ended);
}
