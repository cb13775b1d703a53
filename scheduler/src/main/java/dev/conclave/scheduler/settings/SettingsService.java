package dev.conclave.scheduler.settings;

import dev.conclave.kit.database.Outbox;
import dev.conclave.kit.sandboxes.KeyVariable;
import dev.conclave.protocol.ControlKeys;
import dev.conclave.scheduler.cluster.ClusterView;
import dev.conclave.scheduler.placement.CapacityLimits;
import dev.conclave.schemas.BackendKey;
import dev.conclave.schemas.ControlState;
import dev.conclave.schemas.Topics;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Compute backends and execution configs. Nothing is cached, so a change holds on every instance once it commits. */
public final class SettingsService {
    private final SettingsStore store;
    private final DrainService drains;
    private final SettingsTransaction transaction;
    private final Outbox outbox;
    private final ClusterView cluster;

    SettingsService(
            SettingsStore store,
            DrainService drains,
            SettingsTransaction transaction,
            Outbox outbox,
            ClusterView cluster) {
        this.store = store;
        this.drains = drains;
        this.transaction = transaction;
        this.outbox = outbox;
        this.cluster = cluster;
    }

    public SettingsSnapshot snapshot() {
        return new SettingsSnapshot(store.backends(), store.workflows(), cluster.readyBackends());
    }

    public CapacityLimits capacity() {
        var inactive = new HashSet<String>();
        var limits = new HashMap<String, Integer>();
        store.backends().forEach((alias, backend) -> {
            if (!backend.isActive()) {
                inactive.add(alias);
            }
            if (backend.maxConcurrent() != null) {
                limits.put(alias, backend.maxConcurrent());
            }
        });
        return new CapacityLimits(drains.nodes(), inactive, limits);
    }

    /** Makes the names of the backends' keys among those records the stored ones. The caller holds the slots' lock. */
    public void reconcile(Map<String, ControlState> control) {
        store.backends()
                .forEach((alias, backend) -> publishKeyVariable(
                        backend,
                        Optional.ofNullable(control.get(ControlKeys.backendKey(alias)))
                                .map(ControlState::getBackendKey)
                                .map(BackendKey::getVariable)
                                .orElse(KeyVariable.usual(alias))));
    }

    public Collection<ComputeBackend> backends() {
        return store.backends().values();
    }

    public ComputeBackend backend(String alias) {
        return named(store.backends(), "backend", alias);
    }

    public ComputeBackend changeBackend(String alias, UnaryOperator<ComputeBackend> edit, String actor) {
        return transaction.make(() -> {
            Map<String, ComputeBackend> before = store.backends();
            ComputeBackend old = named(before, "backend", alias);
            ComputeBackend next = edit.apply(old);
            store.update(next);
            // The backend that was the default until now changes too.
            store.backends()
                    .forEach((other, after) -> transaction.announce(
                            "set_backend",
                            other,
                            actor,
                            named(before, "backend", other).toJson(),
                            after.toJson()));
            publishKeyVariable(next, old.apiKeyEnv());
            return next;
        });
    }

    private void publishKeyVariable(ComputeBackend backend, @Nullable String published) {
        String variable = backend.apiKeyEnv();
        if (variable != null && !variable.equals(published)) {
            outbox.add(
                    Topics.CONTROL,
                    ControlKeys.backendKey(backend.alias()),
                    ControlState.newBuilder()
                            .setBackendKey(new BackendKey(variable))
                            .build());
        }
    }

    public Collection<ExecutionConfig> workflows() {
        return store.workflows().values();
    }

    public ExecutionConfig workflow(String name) {
        return named(store.workflows(), "workflow", name);
    }

    /** Makes the workflow if there is none of that name. */
    public ExecutionConfig changeWorkflow(String name, UnaryOperator<ExecutionConfig> edit, String actor) {
        return transaction.make(() -> {
            ExecutionConfig old = store.workflows().get(name);
            ExecutionConfig next = edit.apply(old == null ? ExecutionConfig.blank(name) : old);
            store.put(next);
            transaction.announce("set_workflow", name, actor, old == null ? null : old.toJson(), next.toJson());
            return next;
        });
    }

    public ExecutionConfig removeWorkflow(String name, String actor) {
        return transaction.make(() -> {
            ExecutionConfig old = workflow(name);
            store.remove(old);
            transaction.announce("remove_workflow", name, actor, old.toJson(), null);
            return old;
        });
    }

    private static <T> T named(Map<String, T> known, String what, String name) {
        T found = known.get(name);
        if (found == null) {
            throw new UnknownSettingException(what, name, known.keySet());
        }
        return found;
    }
}
