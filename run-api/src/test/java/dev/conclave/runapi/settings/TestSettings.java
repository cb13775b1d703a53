package dev.conclave.runapi.settings;

import dev.conclave.kit.document.Document;
import dev.conclave.scheduler.settings.ComputeBackend;
import dev.conclave.scheduler.settings.ExecutionConfig;
import dev.conclave.scheduler.settings.SettingsSnapshot;
import java.math.BigDecimal;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;

/** Settings with no database, changed by the bodies that a PUT takes. */
public final class TestSettings {
    private final Map<String, ComputeBackend> backends = new LinkedHashMap<>();
    private final Map<String, ExecutionConfig> workflows = new LinkedHashMap<>();
    private Set<String> ready = Set.of("docker", "bubblewrap", "e2b", "process");

    public TestSettings() {
        add("docker", null, "conclave-sandbox");
        add("bubblewrap", null, null);
        add("e2b", "E2B_API_KEY", "base");
        add("process", null, null);
    }

    public TestSettings backend(String alias, String body) {
        ComputeBackend next =
                Document.parse(body, "body", 8).read(root -> new SettingsEditor(root).over(backends.get(alias)));
        if (next.isDefault()) {
            backends.replaceAll((_, old) -> new ComputeBackend(
                    old.alias(),
                    old.backendType(),
                    old.displayName(),
                    old.apiKeyEnv(),
                    old.isActive(),
                    false,
                    old.defaultTemplate(),
                    old.defaultTimeoutSeconds(),
                    old.defaultMemoryMb(),
                    old.costPerMinute(),
                    old.maxConcurrent()));
        }
        backends.put(alias, next);
        return this;
    }

    public TestSettings workflow(String name, String body) {
        workflows.put(
                name,
                Document.parse(body, "body", 8)
                        .read(root -> new SettingsEditor(root).over(ExecutionConfig.blank(name), backends.keySet())));
        return this;
    }

    public TestSettings ready(String... aliases) {
        ready = Set.of(aliases);
        return this;
    }

    public SettingsSnapshot choices() {
        return new SettingsSnapshot(backends, workflows, ready);
    }

    private void add(String alias, String key, String template) {
        backends.put(
                alias,
                new ComputeBackend(
                        alias,
                        alias,
                        alias,
                        key,
                        true,
                        alias.equals("docker"),
                        template,
                        600,
                        2048,
                        BigDecimal.ZERO,
                        null));
    }
}
