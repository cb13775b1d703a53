package dev.conclave.runapi.settings;

import dev.conclave.kit.database.Outbox;
import dev.conclave.kit.document.Document;
import dev.conclave.kit.document.InvalidDocumentException;
import dev.conclave.kit.document.Problem;
import dev.conclave.kit.document.Suggestions;
import dev.conclave.kit.sandboxes.KeyVariable;
import dev.conclave.kit.text.Texts;
import dev.conclave.runapi.agents.Names;
import dev.conclave.runapi.cluster.Cluster;
import dev.conclave.runapi.scheduling.Capacity;
import dev.conclave.schemas.BackendKey;
import dev.conclave.schemas.ControlState;
import dev.conclave.schemas.Topics;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.web.server.ResponseStatusException;

/** Compute backends and execution configs. Nothing is cached, so a change holds on every instance once it commits. */
public final class Settings {
    private final SettingsStore store;
    private final Drains drains;
    private final Changes changes;
    private final Outbox outbox;
    private final Cluster cluster;

    Settings(SettingsStore store, Drains drains, Changes changes, Outbox outbox, Cluster cluster) {
        this.store = store;
        this.drains = drains;
        this.changes = changes;
        this.outbox = outbox;
        this.cluster = cluster;
    }

    public Choices choices() {
        return new Choices(store.backends(), store.workflows(), cluster.readyBackends());
    }

    public Capacity capacity() {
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
        return new Capacity(drains.nodes(), inactive, limits);
    }

    /** Makes the names of the backends' keys among those records the stored ones. The caller holds the slots' lock. */
    public void reconcile(Map<String, ControlState> control) {
        store.backends()
                .forEach((alias, backend) -> publishKeyVariable(
                        backend,
                        Optional.ofNullable(control.get(KeyVariable.controlKey(alias)))
                                .map(ControlState::getBackendKey)
                                .map(BackendKey::getVariable)
                                .orElse(KeyVariable.usual(alias))));
    }

    Collection<ComputeBackend> backends() {
        return store.backends().values();
    }

    ComputeBackend backend(String alias) {
        return named(store.backends(), "backend", alias);
    }

    ComputeBackend changeBackend(String alias, Document edits, String actor) {
        return changes.make(() -> {
            Map<String, ComputeBackend> before = store.backends();
            ComputeBackend old = named(before, "backend", alias);
            ComputeBackend next = edits.read(root -> new Edits(root).over(old));
            store.update(next);
            // The backend that was the default until now changes too.
            store.backends()
                    .forEach((other, after) -> changes.announce(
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
                    KeyVariable.controlKey(backend.alias()),
                    ControlState.newBuilder()
                            .setBackendKey(new BackendKey(variable))
                            .build());
        }
    }

    Collection<ExecutionConfig> workflows() {
        return store.workflows().values();
    }

    ExecutionConfig workflow(String name) {
        return named(store.workflows(), "workflow", name);
    }

    /** Makes the workflow if there is none of that name. */
    ExecutionConfig changeWorkflow(String name, Document edits, String actor) {
        try {
            Names.check(name);
        } catch (IllegalArgumentException e) {
            throw new InvalidDocumentException(
                    List.of(new Problem("path", 0, "workflow_type", String.valueOf(e.getMessage()))));
        }
        return changes.make(() -> {
            ExecutionConfig old = store.workflows().get(name);
            ExecutionConfig next = edits.read(root -> new Edits(root)
                    .over(
                            old == null ? ExecutionConfig.blank(name) : old,
                            store.backends().keySet()));
            store.put(next);
            changes.announce("set_workflow", name, actor, old == null ? null : old.toJson(), next.toJson());
            return next;
        });
    }

    ExecutionConfig removeWorkflow(String name, String actor) {
        return changes.make(() -> {
            ExecutionConfig old = workflow(name);
            store.remove(old);
            changes.announce("remove_workflow", name, actor, old.toJson(), null);
            return old;
        });
    }

    private static <T> T named(Map<String, T> known, String what, String name) {
        T found = known.get(name);
        if (found == null) {
            throw unknown(what, name, known.keySet());
        }
        return found;
    }

    static ResponseStatusException unknown(String what, String name, Collection<String> known) {
        return new ResponseStatusException(
                HttpStatus.NOT_FOUND,
                "There is no " + what + " '" + Texts.shorten(name, 80) + "'. " + Suggestions.among(name, known));
    }
}
