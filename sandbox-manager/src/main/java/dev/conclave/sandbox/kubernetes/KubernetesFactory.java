package dev.conclave.sandbox.kubernetes;

import dev.conclave.kit.config.Configuration;
import dev.conclave.kit.config.Limits;
import dev.conclave.kit.document.Value;
import dev.conclave.kit.tls.TlsSettings;
import dev.conclave.sandbox.backend.Backend;
import dev.conclave.sandbox.backend.BackendFactory;
import dev.conclave.sandbox.backend.Layout;
import dev.conclave.sandbox.backend.Sandbox;
import dev.conclave.sandbox.backend.SandboxException;
import dev.conclave.sandbox.backend.SandboxLaunch;
import dev.conclave.schemas.BackendState;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Makes the Kubernetes backend from its section of the configuration. Without that, none of the client's classes is loaded. */
public final class KubernetesFactory implements BackendFactory {
    @Override
    public Backend create(Context context) {
        Configuration configuration = context.configuration();
        Optional<KubernetesSettings> settings = settingsIn(configuration);
        Optional<TlsSettings> tls = TlsSettings.of(configuration);
        if (settings.isEmpty()) {
            return new Unconfigured("The configuration has no kubernetes section.");
        }
        if (tls.isEmpty()) {
            return new Unconfigured(
                    "Pods reach the bridge and the gateway over TLS. Add a tls section to the configuration.");
        }
        Limits limits = configuration.read(Set.of("limits"), root -> Limits.read(root.get("limits")));
        return new KubernetesBackend(context.machine(), settings.get(), tls.get(), limits.workspaceBytes());
    }

    @Override
    public void checkSettings(Value root) {
        var _ = KubernetesSettings.read(root);
    }

    @Override
    public List<Path> secretFiles(Configuration configuration) {
        return settingsIn(configuration).map(KubernetesSettings::kubeconfig).stream()
                .toList();
    }

    private static Optional<KubernetesSettings> settingsIn(Configuration configuration) {
        return configuration.read(Set.of(KubernetesSettings.SECTION), KubernetesSettings::read);
    }

    private record Unconfigured(String reason) implements Backend {
        @Override
        public String alias() {
            return KubernetesSettings.SECTION;
        }

        @Override
        public BackendState probe() {
            return BackendState.newBuilder().setAlias(alias()).setDetail(reason).build();
        }

        @Override
        public String runtimeFolder() {
            return Layout.RUNTIME;
        }

        @Override
        public Sandbox start(SandboxLaunch launch) {
            throw new SandboxException(reason);
        }

        @Override
        public Optional<Sandbox> adopt(String sandboxId) {
            return Optional.empty();
        }

        @Override
        public void sweep() {}

        @Override
        public void close() {}
    }
}
