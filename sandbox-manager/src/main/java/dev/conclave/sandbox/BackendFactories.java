package dev.conclave.sandbox;

import dev.conclave.kit.sandboxes.BackendKind;
import dev.conclave.sandbox.backend.BackendFactory;
import dev.conclave.sandbox.docker.DockerBackend;
import dev.conclave.sandbox.e2b.E2bFactory;
import dev.conclave.sandbox.host.BubblewrapBackend;
import dev.conclave.sandbox.host.ProcessBackend;
import dev.conclave.sandbox.kubernetes.KubernetesFactory;

/** Leads from a kind of backend to its code, which the other services may not link. */
public final class BackendFactories {
    private BackendFactories() {}

    public static BackendFactory of(BackendKind kind) {
        return switch (kind) {
            case DOCKER -> context -> new DockerBackend(context.machine(), context.clock());
            case BUBBLEWRAP -> context -> new BubblewrapBackend(context.machine());
            case E2B -> new E2bFactory();
            case KUBERNETES -> new KubernetesFactory();
            case PROCESS -> context -> new ProcessBackend(context.machine());
        };
    }
}
