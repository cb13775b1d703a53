package dev.conclave.scheduler.settings;

import dev.conclave.kit.text.Json;
import dev.conclave.scheduler.plan.AgentSettings;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/** The defaults of the runs that name one workflow. A null leaves the value to the profile, and then to the backend. */
public record ExecutionConfig(
        String workflowType,
        String environment,
        @Nullable String computeBackend,
        @Nullable String template,
        @Nullable Integer maxConcurrent,
        @Nullable Integer timeoutSeconds) {

    public static ExecutionConfig blank(String workflowType) {
        return new ExecutionConfig(workflowType, AgentSettings.SANDBOX, null, null, null, null);
    }

    public ObjectNode toJson() {
        return Json.MAPPER
                .createObjectNode()
                .put("workflow_type", workflowType)
                .put("environment", environment)
                .put("compute_backend", computeBackend)
                .put("template", template)
                .put("max_concurrent", maxConcurrent)
                .put("timeout_seconds", timeoutSeconds);
    }
}
