package dev.conclave.scheduler.settings;

import static java.util.Objects.requireNonNull;

import dev.conclave.kit.sandboxes.BackendKind;
import dev.conclave.scheduler.plan.SandboxPlan;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * The settings as they stand when a run is accepted.
 *
 * @param ready the backends that some live manager has ready; none while no manager is alive
 */
public record SettingsSnapshot(
        Map<String, ComputeBackend> backends, Map<String, ExecutionConfig> workflows, Set<String> ready) {

    /**
     * What {@code auto} stands for: the default backend if it can serve, and else the local ones that are active. Where
     * that is both, it stays {@code auto}, since only a manager finds out whether its engine can have the image.
     */
    public String auto(boolean needsImage) {
        ComputeBackend preferred = backends.values().stream()
                .filter(ComputeBackend::isDefault)
                .findFirst()
                .orElseThrow();
        List<String> local = SandboxPlan.LOCAL_BACKENDS.stream()
                .filter(alias -> backend(alias).isActive())
                .toList();
        boolean serves = (ready.isEmpty() || ready.contains(preferred.alias()))
                && (!needsImage || preferred.defaultTemplate() != null);
        if (local.isEmpty() || (serves && !preferred.alias().equals(BackendKind.DOCKER.alias()))) {
            return preferred.alias();
        }
        return local.size() == 1 ? local.getFirst() : SandboxPlan.AUTO;
    }

    /** The backend of that alias. For {@code auto}, the one that a sandbox would most likely be on. */
    public ComputeBackend backend(String alias) {
        String known = alias.equals(SandboxPlan.AUTO)
                ? SandboxPlan.LOCAL_BACKENDS.stream()
                        .filter(ready::contains)
                        .findFirst()
                        .orElse(BackendKind.DOCKER.alias())
                : alias;
        return requireNonNull(backends.get(known), known);
    }

    /** US dollars a minute, for each backend that is not free. */
    public Map<String, BigDecimal> prices() {
        return backends.values().stream()
                .filter(backend -> backend.costPerMinute().signum() > 0)
                .collect(Collectors.toMap(ComputeBackend::alias, ComputeBackend::costPerMinute));
    }
}
