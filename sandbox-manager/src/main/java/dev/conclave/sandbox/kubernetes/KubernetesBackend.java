package dev.conclave.sandbox.kubernetes;

import static java.util.Objects.requireNonNullElse;

import dev.conclave.kit.tls.TlsSettings;
import dev.conclave.kit.tokens.Tokens;
import dev.conclave.protocol.WorkerVariables;
import dev.conclave.sandbox.backend.Layout;
import dev.conclave.sandbox.backend.Machine;
import dev.conclave.sandbox.backend.NoteKeeper;
import dev.conclave.sandbox.backend.Sandbox;
import dev.conclave.sandbox.backend.SandboxException;
import dev.conclave.sandbox.backend.SandboxLaunch;
import dev.conclave.sandbox.backend.UplinkVariables;
import dev.conclave.sandbox.backend.Warmable;
import dev.conclave.schemas.BackendState;
import dev.conclave.schemas.SandboxSpec;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.informers.ResourceEventHandler;
import io.fabric8.kubernetes.client.informers.SharedIndexInformer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One pod for each sandbox, on whichever machine Kubernetes chooses. Pods outlive their manager, and carry its notes. */
final class KubernetesBackend implements Warmable, NoteKeeper {
    private static final Logger LOG = LoggerFactory.getLogger(KubernetesBackend.class);
    private static final String ATTEMPT = "dev.conclave/attempt";
    private static final String NOTE = "dev.conclave/note";

    /** Only the kubelet's own settings limit a pod's processes, and it looks at a pod's files now and then. */
    private static final List<String> UNENFORCED = List.of("processes", "workspace_bytes");

    private final Machine machine;
    private final KubernetesSettings settings;
    private final TlsSettings tls;
    private final PodDesign design;
    private final Map<String, PodSandbox> held = new ConcurrentHashMap<>();
    private final Object news = new Object();
    private @Nullable ClusterClient cluster;
    private @Nullable SharedIndexInformer<Pod> pods;
    private @Nullable Canary canary;

    KubernetesBackend(Machine machine, KubernetesSettings settings, TlsSettings tls, long workspaceBytes) {
        this.machine = machine;
        this.settings = settings;
        this.tls = tls;
        design = new PodDesign(settings, workspaceBytes);
    }

    @Override
    public String alias() {
        return KubernetesSettings.SECTION;
    }

    @Override
    public BackendState probe() {
        var state = BackendState.newBuilder().setAlias(alias()).setUnenforced(UNENFORCED);
        try {
            String version = cluster().version();
            var _ = wayBack();
            return state.setReady(true)
                    .setDetail("Kubernetes " + version + ", in the namespace " + settings.namespace())
                    .build();
        } catch (KubernetesClientException e) {
            return state.setDetail("The cluster cannot be used: " + ClusterClient.reason(e))
                    .build();
        } catch (RuntimeException e) {
            return state.setDetail(SandboxException.reason(e)).build();
        }
    }

    @Override
    public String runtimeFolder() {
        return Layout.RUNTIME;
    }

    @Override
    public Sandbox start(SandboxLaunch launch) {
        var variables = new HashMap<>(Layout.VARIABLES);
        variables.put(WorkerVariables.PRIVATE_FOLDERS, Layout.TMP);
        if (launch.spec().getImage().contains("@sha256:")) {
            variables.put(
                    WorkerVariables.PROGRAMS_ID, Tokens.sha256(launch.spec().getImage()));
        }
        variables.putAll(wayBack());
        variables.putAll(launch.environment());
        String name = Machine.newSandboxName();
        Pod pod = call(() -> {
            var _ = pods();
            return design.of(cluster().identity(name), launch);
        });
        PodSandbox sandbox = hold(new PodSandbox.Origin(
                name, launch.spec().getImage(), () -> cluster().create(pod, variables)));
        sandbox.begin();
        return sandbox;
    }

    /** A pod that waits has no more in it than its spec says. */
    @Override
    public Makeup makeup(SandboxSpec spec) {
        return new Makeup(spec.getImage(), List.of());
    }

    @Override
    public void note(String sandboxId, String attempt, String text) {
        try {
            cluster().annotate(sandboxId, Map.of(ATTEMPT, attempt, NOTE, text));
        } catch (KubernetesClientException e) {
            // A pod that has just been taken away needs no note.
            if (e.getCode() != 404) {
                throw new SandboxException(
                        "The pod " + sandboxId + " could not be annotated: " + ClusterClient.reason(e), e);
            }
        }
    }

    @Override
    public Optional<String> noteOf(String attempt) {
        return call(this::pods).getStore().list().stream()
                .map(pod -> pod.getMetadata().getAnnotations())
                .filter(annotations -> attempt.equals(annotations.get(ATTEMPT)))
                .flatMap(annotations -> Stream.ofNullable(annotations.get(NOTE)))
                .findFirst();
    }

    @Override
    public Optional<Sandbox> adopt(String sandboxId) {
        Supplier<@Nullable Pod> known =
                () -> call(this::pods).getStore().getByKey(settings.namespace() + "/" + sandboxId);
        Pod found = known.get();
        if (found == null) {
            return Optional.empty();
        }
        PodSandbox sandbox = hold(new PodSandbox.Origin(
                sandboxId, found.getSpec().getContainers().getFirst().getImage(), null));
        // Looked up again, since a change before it was held went to nobody. The lock keeps a later one from coming
        // first.
        synchronized (news) {
            Pod latest = known.get();
            sandbox.onChange(requireNonNullElse(latest, found), latest == null);
        }
        sandbox.begin();
        return Optional.of(sandbox);
    }

    @Override
    public void sweep() {
        ClusterClient client = cluster();
        client.names().stream().filter(name -> !held.containsKey(name)).forEach(client::delete);
        client.lease().sweep();
    }

    @Override
    public synchronized void close() {
        held.values().forEach(PodSandbox::letGo);
        Optional.ofNullable(cluster).ifPresent(ClusterClient::close);
        try {
            if (canary != null) {
                canary.close();
            }
        } catch (IOException e) {
            LOG.debug("Could not close the canary", e);
        }
    }

    private PodSandbox hold(PodSandbox.Origin origin) {
        var sandbox = new PodSandbox(cluster(), origin, () -> held.remove(origin.name()));
        held.put(origin.name(), sandbox);
        return sandbox;
    }

    /** The variables that tell a worker what it must reach, and what it must not. */
    private Map<String, String> wayBack() {
        InetAddress listeners = tls.address();
        try {
            listeners = listeners == null ? InetAddress.getByName(tls.host().value()) : listeners;
        } catch (UnknownHostException e) {
            throw new SandboxException(
                    tls.host().value()
                            + " has no address on this node. Set tls.address to the one that pods are to dial.",
                    e);
        }
        var variables = new HashMap<>(UplinkVariables.of(tls, listeners));
        variables.put(
                WorkerVariables.CANARY, canary().provenAt(requireNonNullElse(settings.canaryAddress(), listeners)));
        return variables;
    }

    private synchronized Canary canary() {
        if (canary == null) {
            try {
                canary = new Canary(tls.bind(), settings.canaryPort());
            } catch (IOException e) {
                throw new SandboxException(
                        "The canary cannot listen on port " + settings.canaryPort() + " (" + e.getMessage()
                                + "). Change kubernetes.canary_port.",
                        e);
            }
        }
        return canary;
    }

    private synchronized ClusterClient cluster() {
        if (cluster == null) {
            cluster = new ClusterClient(settings, machine);
        }
        return cluster;
    }

    private synchronized SharedIndexInformer<Pod> pods() {
        if (pods == null) {
            pods = cluster().follow(new ResourceEventHandler<>() {
                @Override
                public void onAdd(Pod pod) {
                    pass(pod, false);
                }

                @Override
                public void onUpdate(Pod before, Pod pod) {
                    pass(pod, false);
                }

                @Override
                public void onDelete(Pod pod, boolean finalStateUnknown) {
                    pass(pod, true);
                }
            });
        }
        return pods;
    }

    private void pass(Pod pod, boolean deleted) {
        synchronized (news) {
            Optional.ofNullable(held.get(pod.getMetadata().getName()))
                    .ifPresent(sandbox -> sandbox.onChange(pod, deleted));
        }
    }

    private static <T> T call(Supplier<T> request) {
        try {
            return request.get();
        } catch (KubernetesClientException e) {
            throw new SandboxException("The cluster cannot be used: " + ClusterClient.reason(e), e);
        }
    }
}
