package dev.conclave.sandbox.kubernetes;

import dev.conclave.kit.config.Configuration;
import dev.conclave.kit.document.Value;
import dev.conclave.kit.sandboxes.BackendKind;
import java.net.InetAddress;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The {@code kubernetes} section of the configuration.
 *
 * @param kubeconfig null for the service account of the manager's own pod
 * @param runtimeImage an image of Conclave of this release, from which each pod copies the worker
 * @param volumeClaims for each folder that profiles may mount, the claim that stands for it
 * @param canaryAddress where pods would find this manager; null for the address of the TLS listeners
 */
record KubernetesSettings(
        String namespace,
        @Nullable Path kubeconfig,
        String runtimeImage,
        @Nullable String runtimeClass,
        Map<String, String> nodeSelector,
        List<Toleration> tolerations,
        List<String> imagePullSecrets,
        Map<String, String> volumeClaims,
        @Nullable InetAddress canaryAddress,
        int canaryPort) {
    static final String SECTION = BackendKind.KUBERNETES.alias();

    /** As Kubernetes has it. */
    record Toleration(
            @Nullable String key,
            @Nullable String operator,
            @Nullable String value,
            @Nullable String effect) {}

    /** Empty without the section, and then no cluster is looked for. */
    static Optional<KubernetesSettings> read(Value root) {
        Value section = root.get(SECTION);
        if (!section.isPresent()) {
            return Optional.empty();
        }
        return Optional.of(new KubernetesSettings(
                required(section.get("namespace"), "name one that only sandboxes use")
                        .parse(KubernetesSettings::name)
                        .orElse(""),
                Configuration.path(section.get("kubeconfig")).orElse(null),
                required(section.get("runtime_image"), "name Conclave's own image, as the cluster can pull it")
                        .text(""),
                section.get("runtime_class").parse(KubernetesSettings::name).orElse(null),
                section.get("node_selector").textMap(),
                section.get("tolerations").list().stream()
                        .map(KubernetesSettings::toleration)
                        .toList(),
                section.get("image_pull_secrets").texts(),
                section.get("volume_claims").textMap(),
                section.get("canary_address").parse(InetAddress::ofLiteral).orElse(null),
                section.get("canary_port").integer(0, 65_535).orElse(7073)));
    }

    private static Toleration toleration(Value entry) {
        return new Toleration(
                entry.get("key").textOrNull(),
                entry.get("operator").oneOf(List.of("Equal", "Exists")).orElse(null),
                entry.get("value").textOrNull(),
                entry.get("effect")
                        .oneOf(List.of("NoSchedule", "PreferNoSchedule", "NoExecute"))
                        .orElse(null));
    }

    private static Value required(Value key, String advice) {
        if (!key.isPresent()) {
            key.problem("is required; " + advice);
        }
        return key;
    }

    private static String name(String text) {
        if (!text.matches("[a-z0-9]([a-z0-9.-]{0,251}[a-z0-9])?")) {
            throw new IllegalArgumentException("is not a name that Kubernetes takes; use small letters, digits and -");
        }
        return text;
    }
}
