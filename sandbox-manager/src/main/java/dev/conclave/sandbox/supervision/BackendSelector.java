package dev.conclave.sandbox.supervision;

import dev.conclave.kit.sandboxes.BackendKind;
import dev.conclave.sandbox.backend.Backend;
import dev.conclave.sandbox.backend.OffLimits;
import dev.conclave.sandbox.backend.SandboxException;
import dev.conclave.sandbox.docker.DockerBackend;
import dev.conclave.sandbox.host.BubblewrapBackend;
import dev.conclave.sandbox.host.ProcessBackend;
import dev.conclave.schemas.AgentTask;
import dev.conclave.schemas.BackendState;
import dev.conclave.schemas.SandboxSpec;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Chooses the backend of a task, and has it get ready. */
final class BackendSelector {
    private static final Logger LOG = LoggerFactory.getLogger(BackendSelector.class);
    private static final String AUTO = "auto";
    private static final int WARNINGS_REMEMBERED = 256;

    /** For the worker alone, which makes one model call and starts nothing. */
    private static final SandboxSpec LOCAL = SandboxSpec.newBuilder()
            .setBackend(ProcessBackend.ALIAS)
            .setImage("")
            .setMemoryMb(1024)
            .setCpus(1)
            .setUser("agent")
            .build();

    /** A backend that can start that sandbox at once. */
    record Place(Backend backend, SandboxSpec spec, List<String> unenforced) {}

    /** Takes a notice for those who watch the run. */
    interface Notices {
        void tell(String level, String text);
    }

    private final NodeBackends backends;
    private final OffLimits offLimits;
    private final Set<String> warnedOf = ConcurrentHashMap.newKeySet();

    BackendSelector(NodeBackends backends, OffLimits offLimits) {
        this.backends = backends;
        this.offLimits = offLimits;
    }

    static boolean isLocal(AgentTask task) {
        return task.getAssignment().getEnvironment().equals("local");
    }

    static SandboxSpec specOf(AgentTask task) {
        return isLocal(task) ? LOCAL : task.getSandbox();
    }

    /**
     * Waits as long as an image takes, unless it is interrupted.
     *
     * @throws SandboxException if no backend that may be used can serve
     */
    Place place(SandboxSpec asked, Notices notices) throws InterruptedException {
        SandboxSpec spec = SandboxSpec.newBuilder(asked)
                .setMounts(
                        isElsewhere(asked)
                                ? OffLimits.withCheckedTargets(asked.getMounts())
                                : offLimits.checked(asked.getMounts()))
                .build();
        if (spec.getRuntime() != null && !spec.getBackend().equals(DockerBackend.ALIAS)) {
            throw new SandboxException(
                    "The profile has `runtime: " + spec.getRuntime() + "`, which only the docker backend"
                            + " can give. No agent runs without it: use `backend: docker`.");
        }
        if (!spec.getBackend().equals(AUTO)) {
            Backend named = backends.named(spec.getBackend());
            return prepared(named, backends.freshState(named), spec, notices);
        }
        Backend docker = backends.named(DockerBackend.ALIAS);
        Backend bubblewrap = backends.named(BubblewrapBackend.ALIAS);
        // With bubblewrap to fall back on, no agent waits for an engine that did not answer a moment ago.
        BackendState engine =
                backends.state(bubblewrap).getReady() ? backends.state(docker) : backends.freshState(docker);
        try {
            return prepared(docker, engine, spec, notices);
        } catch (SandboxException e) {
            String why = SandboxException.reason(e);
            BackendState fallback = backends.freshState(bubblewrap);
            if (!fallback.getReady()) {
                throw new SandboxException(
                        "No backend can isolate the agent; mend one of them.\ndocker: " + why + "\nbubblewrap: "
                                + fallback.getDetail(),
                        e);
            }
            warnOnce(engine.getReady() ? spec.getImage() : "", why, notices);
            return prepared(bubblewrap, fallback, spec, notices);
        }
    }

    /** The sources of its mounts are then not this machine's files. */
    private static boolean isElsewhere(SandboxSpec spec) {
        return BackendKind.named(spec.getBackend())
                .filter(kind -> kind.isolation() == BackendKind.Isolation.ELSEWHERE)
                .isPresent();
    }

    private static Place prepared(Backend backend, BackendState state, SandboxSpec spec, Notices notices)
            throws InterruptedException {
        if (!state.getReady()) {
            throw new SandboxException(state.getDetail());
        }
        try {
            backend.prepare(spec, line -> notices.tell("progress", line)).get();
        } catch (ExecutionException e) {
            throw new SandboxException(SandboxException.reason(e), e);
        }
        return new Place(backend, spec, state.getUnenforced());
    }

    /** Once for a missing engine, and once for each image that cannot be had. */
    private void warnOnce(String image, String why, Notices notices) {
        if (warnedOf.size() > WARNINGS_REMEMBERED) {
            warnedOf.clear();
        }
        if (warnedOf.add(image)) {
            String text = "Using bubblewrap, with this machine's programs in place of an image. " + why;
            LOG.warn("{}", text);
            notices.tell("warning", text);
        }
    }
}
