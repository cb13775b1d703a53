package dev.conclave.sandbox.kubernetes;

import dev.conclave.kit.text.Json;
import dev.conclave.kit.tokens.Tokens;
import dev.conclave.sandbox.backend.Machine;
import dev.conclave.sandbox.backend.SandboxException;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.ListOptionsBuilder;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.SecretBuilder;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.ExecWatch;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.fabric8.kubernetes.client.informers.ResourceEventHandler;
import io.fabric8.kubernetes.client.informers.SharedIndexInformer;
import java.io.OutputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The calls to the API server for the sandboxes of one manager. A call that fails throws {@link KubernetesClientException}. */
final class ClusterClient implements AutoCloseable {
    private static final String MANAGER_LABEL = "dev.conclave/manager";
    private static final Duration EXEC_PATIENCE = Duration.ofSeconds(20);

    private final KubernetesClient client;
    private final String manager;
    private final ManagerLease lease;

    ClusterClient(KubernetesSettings settings, Machine machine) {
        Config config = configOf(settings, machine);
        config.setNamespace(settings.namespace());
        // The usual ten tries would keep a probe waiting for minutes.
        config.setRequestRetryBackoffLimit(3);
        client = new KubernetesClientBuilder().withConfig(config).build();
        manager = "conclave-" + Tokens.sha256(machine.node()).substring(0, 32);
        lease = new ManagerLease(client, manager, machine.node());
    }

    /** It also shows that the namespace's pods may be read. */
    String version() {
        var _ = client.pods().list(new ListOptionsBuilder().withLimit(1L).build());
        return client.getKubernetesVersion().getGitVersion();
    }

    /** What a new pod and its Secret are known by. They go with the manager's lease. */
    ObjectMeta identity(String name) {
        return new ObjectMetaBuilder()
                .withName(name)
                .addToLabels("app.kubernetes.io/name", "conclave-sandbox")
                .addToLabels(MANAGER_LABEL, manager)
                .withOwnerReferences(lease.asOwner())
                .build();
    }

    ManagerLease lease() {
        return lease;
    }

    /** The Secret comes first, since a pod that misses its own waits many seconds for the next try. It may be repeated. */
    void create(Pod pod, Map<String, String> variables) {
        createOnce(new SecretBuilder()
                .withMetadata(pod.getMetadata())
                .withImmutable(true)
                .withStringData(variables)
                .build());
        createOnce(pod);
    }

    /** Returns once it knows all that there are. */
    SharedIndexInformer<Pod> follow(ResourceEventHandler<Pod> listener) {
        SharedIndexInformer<Pod> pods =
                client.pods().withLabel(MANAGER_LABEL, manager).runnableInformer(0);
        // Once it has started, no fault may end it.
        return pods.exceptionHandler((started, _) -> started)
                .addEventHandler(listener)
                .run();
    }

    /** The names of this manager's pods and Secrets. */
    Set<String> names() {
        return Stream.<HasMetadata>concat(
                        client.pods().withLabel(MANAGER_LABEL, manager).list().getItems().stream(),
                        client.secrets().withLabel(MANAGER_LABEL, manager).list().getItems().stream())
                .map(found -> found.getMetadata().getName())
                .collect(Collectors.toSet());
    }

    void annotate(String name, Map<String, String> annotations) {
        var _ = client.pods()
                .withName(name)
                .patch(
                        PatchContext.of(PatchType.JSON_MERGE),
                        Json.MAPPER.writeValueAsString(Map.of("metadata", Map.of("annotations", annotations))));
    }

    /** Runs a script beside the agent, and says whether it ended well. */
    boolean exec(String name, String script) {
        try (ExecWatch watch = client.pods()
                .withName(name)
                .inContainer(PodDesign.CONTAINER)
                .writingOutput(OutputStream.nullOutputStream())
                .withReadyWaitTimeout(0)
                .exec("/bin/sh", "-c", script)) {
            return Objects.equals(watch.exitCode().get(EXEC_PATIENCE.toSeconds(), TimeUnit.SECONDS), 0);
        } catch (ExecutionException | TimeoutException e) {
            throw new KubernetesClientException("A command in the pod " + name + " gave no answer", e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new KubernetesClientException("Interrupted", e);
        }
    }

    /** Without waiting for its node, which ends whatever still runs as soon as it hears of this. */
    void delete(String name) {
        client.pods().withName(name).withGracePeriod(0).delete();
        client.secrets().withName(name).delete();
    }

    /** The API server's own words, where it has answered. */
    static String reason(Exception failure) {
        return failure instanceof KubernetesClientException refusal
                        && refusal.getStatus() != null
                        && refusal.getStatus().getMessage() != null
                ? refusal.getStatus().getMessage()
                : SandboxException.reason(failure);
    }

    @Override
    public void close() {
        client.close();
    }

    private void createOnce(HasMetadata resource) {
        try {
            client.resource(resource).create();
        } catch (KubernetesClientException e) {
            // A quota that many ask for at once gives a conflict too.
            if (e.getStatus() == null || !"AlreadyExists".equals(e.getStatus().getReason())) {
                throw e;
            }
        }
    }

    /** Never the user's own kubeconfig, whose cluster is whichever they last worked on. */
    private static Config configOf(KubernetesSettings settings, Machine machine) {
        Path file = settings.kubeconfig();
        if (file != null) {
            return Config.fromKubeconfig(file.toFile());
        }
        if (!machine.environment().containsKey("KUBERNETES_SERVICE_HOST")) {
            throw new SandboxException("This manager is not in a pod, so it needs kubernetes.kubeconfig.");
        }
        return Config.autoConfigure(null);
    }
}
