package dev.conclave.scheduler.settings;

import dev.conclave.kit.database.Database;
import dev.conclave.kit.sandboxes.BackendKind;
import dev.conclave.kit.sandboxes.KeyVariable;
import java.math.BigDecimal;
import java.util.LinkedHashMap;
import java.util.Map;
import org.springframework.jdbc.core.simple.JdbcClient;

/** The tables of the settings. A method joins the caller's transaction. */
final class SettingsStore {
    private final JdbcClient jdbc;

    SettingsStore(Database database) {
        jdbc = database.jdbc();
        BackendKind.all().forEach(this::addIfNew);
    }

    /** So that a new backend needs no migration. */
    private void addIfNew(BackendKind kind) {
        jdbc.sql("""
                insert into compute_backends (alias, position, backend_type, display_name, api_key_env,
                    default_template, cost_per_minute, max_concurrent)
                select ?, max(position) + 1, ?, ?, ?, ?, ?, ? from compute_backends
                on conflict do nothing""")
                .params(kind.alias(), kind.alias(), kind.displayName())
                .param(kind.account().map(_ -> KeyVariable.usual(kind.alias())).orElse(null))
                .param(kind.defaultImage().orElse(null))
                .param(kind.account().map(BackendKind.Account::costPerMinute).orElse(BigDecimal.ZERO))
                .param(kind.account().map(BackendKind.Account::maxConcurrent).orElse(null))
                .update();
    }

    Map<String, ComputeBackend> backends() {
        var backends = new LinkedHashMap<String, ComputeBackend>();
        jdbc.sql("select * from compute_backends order by position")
                .query((row, _) -> new ComputeBackend(
                        row.getString("alias"),
                        row.getString("backend_type"),
                        row.getString("display_name"),
                        row.getString("api_key_env"),
                        row.getBoolean("is_active"),
                        row.getBoolean("is_default"),
                        row.getString("default_template"),
                        row.getInt("default_timeout_seconds"),
                        row.getInt("default_memory_mb"),
                        row.getBigDecimal("cost_per_minute"),
                        row.getObject("max_concurrent", Integer.class)))
                .list()
                .forEach(backend -> backends.put(backend.alias(), backend));
        return backends;
    }

    /** Where it is the default, no other is any longer. */
    void update(ComputeBackend backend) {
        if (backend.isDefault()) {
            jdbc.sql("update compute_backends set is_default = false where is_default")
                    .update();
        }
        jdbc.sql("""
                update compute_backends set display_name = ?, api_key_env = ?, is_active = ?, is_default = ?,
                    default_template = ?, default_timeout_seconds = ?, default_memory_mb = ?, cost_per_minute = ?,
                    max_concurrent = ?
                where alias = ?""")
                .param(backend.displayName())
                .param(backend.apiKeyEnv())
                .params(backend.isActive(), backend.isDefault())
                .param(backend.defaultTemplate())
                .params(backend.defaultTimeoutSeconds(), backend.defaultMemoryMb(), backend.costPerMinute())
                .param(backend.maxConcurrent())
                .param(backend.alias())
                .update();
    }

    Map<String, ExecutionConfig> workflows() {
        var workflows = new LinkedHashMap<String, ExecutionConfig>();
        jdbc.sql("select * from execution_configs order by workflow_type")
                .query((row, _) -> new ExecutionConfig(
                        row.getString("workflow_type"),
                        row.getString("environment"),
                        row.getString("compute_backend"),
                        row.getString("template"),
                        row.getObject("max_concurrent", Integer.class),
                        row.getObject("timeout_seconds", Integer.class)))
                .list()
                .forEach(config -> workflows.put(config.workflowType(), config));
        return workflows;
    }

    void put(ExecutionConfig config) {
        remove(config);
        jdbc.sql("""
                insert into execution_configs
                    (workflow_type, environment, compute_backend, template, max_concurrent, timeout_seconds)
                values (?, ?, ?, ?, ?, ?)""")
                .params(config.workflowType(), config.environment())
                .param(config.computeBackend())
                .param(config.template())
                .param(config.maxConcurrent())
                .param(config.timeoutSeconds())
                .update();
    }

    void remove(ExecutionConfig config) {
        jdbc.sql("delete from execution_configs where workflow_type = ?")
                .param(config.workflowType())
                .update();
    }
}
