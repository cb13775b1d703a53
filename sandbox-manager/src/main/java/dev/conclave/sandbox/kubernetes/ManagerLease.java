package dev.conclave.sandbox.kubernetes;

import io.fabric8.kubernetes.api.model.OwnerReference;
import io.fabric8.kubernetes.api.model.OwnerReferenceBuilder;
import io.fabric8.kubernetes.api.model.coordination.v1.Lease;
import io.fabric8.kubernetes.api.model.coordination.v1.LeaseBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A Lease that owns all the pods and Secrets of one manager. The managers delete one that is no longer renewed, and
 * Kubernetes then collects what a manager has left that never comes back.
 */
final class ManagerLease {
    private static final String LABEL = "dev.conclave/lease";

    /** Five minutes of sweeps. Counted in those, so that neither clocks nor an outage of the API can make a lease look dead. */
    static final int SWEEPS_UNRENEWED = 10;

    private record Sighting(String version, int times) {}

    private final KubernetesClient client;
    private final String name;
    private final String node;
    private Map<String, Sighting> others = Map.of();
    private volatile @Nullable OwnerReference owner;

    ManagerLease(KubernetesClient client, String name, String node) {
        this.client = client;
        this.name = name;
        this.node = node;
    }

    OwnerReference asOwner() {
        OwnerReference known = owner;
        return known == null ? renew() : known;
    }

    /** Renews this one, and deletes those of managers that are gone. */
    synchronized void sweep() {
        var _ = renew();
        var seen = new HashMap<String, Sighting>();
        for (Lease lease : client.leases().withLabel(LABEL).list().getItems()) {
            String version = lease.getMetadata().getResourceVersion();
            Sighting last = others.get(lease.getMetadata().getName());
            int times = last != null && last.version().equals(version) ? last.times() + 1 : 0;
            seen.put(lease.getMetadata().getName(), new Sighting(version, times));
            if (times >= SWEEPS_UNRENEWED) {
                client.resource(lease).delete();
            }
        }
        others = seen;
    }

    private synchronized OwnerReference renew() {
        Lease lease = client.resource(new LeaseBuilder()
                        .withNewMetadata()
                        .withName(name)
                        .addToLabels(LABEL, "manager")
                        .endMetadata()
                        .withNewSpec()
                        .withHolderIdentity(node)
                        .withRenewTime(ZonedDateTime.now(ZoneOffset.UTC))
                        .endSpec()
                        .build())
                .fieldManager("conclave")
                .forceConflicts()
                .serverSideApply();
        OwnerReference reference = new OwnerReferenceBuilder()
                .withApiVersion(lease.getApiVersion())
                .withKind(lease.getKind())
                .withName(name)
                .withUid(lease.getMetadata().getUid())
                .build();
        owner = reference;
        return reference;
    }
}
