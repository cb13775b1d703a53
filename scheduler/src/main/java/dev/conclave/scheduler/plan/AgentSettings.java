package dev.conclave.scheduler.plan;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The keys that shape an agent, in a run file or among a profile's defaults. Null stands for a key that is not given.
 *
 * @param options JSON
 * @param outputSchema JSON
 * @param mcp JSON, as {@link AgentMcp} reads it; null for all of the profile's servers
 */
public record AgentSettings(
        @Nullable String driver,
        @Nullable String environment,
        @Nullable String model,
        @Nullable String role,
        @Nullable String systemPrompt,
        @Nullable Integer maxTurns,
        @Nullable Double temperature,
        @Nullable Integer maxTokens,
        @Nullable List<String> tools,
        @Nullable Map<String, String> env,
        @Nullable String workingDirectory,
        @Nullable List<String> command,
        @Nullable String output,
        @Nullable String options,
        @Nullable String outputSchema,
        @Nullable String reasoningEffort,
        @Nullable String projectSettings,
        @Nullable String mcp) {
    public static final String LOCAL = "local";
    public static final String SANDBOX = "sandbox";

    public static final AgentSettings NONE = only(null, null, null, null, null);

    /** For a setup, a check or a pull request, which the worker does itself. */
    public static final AgentSettings JOB = only("command", SANDBOX, null, null, 1);

    public static AgentSettings ofModel(@Nullable String model, @Nullable String role) {
        return only(null, null, model, role, null);
    }

    private static AgentSettings only(
            @Nullable String driver,
            @Nullable String environment,
            @Nullable String model,
            @Nullable String role,
            @Nullable Integer maxTurns) {
        return new AgentSettings(
                driver,
                environment,
                model,
                role,
                null,
                maxTurns,
                null,
                null,
                null,
                null,
                null,
                null,
                null,
                null,
                null,
                null,
                null,
                null);
    }

    public AgentSettings in(String otherEnvironment) {
        return new AgentSettings(
                driver,
                otherEnvironment,
                model,
                role,
                systemPrompt,
                maxTurns,
                temperature,
                maxTokens,
                tools,
                env,
                workingDirectory,
                command,
                output,
                options,
                outputSchema,
                reasoningEffort,
                projectSettings,
                mcp);
    }

    /** Whether a person works in its sandbox, in place of an agent. */
    public boolean opensShell() {
        return "shell".equals(driver);
    }

    /** Whether it is one model call with no sandbox. */
    public boolean runsLocally() {
        return LOCAL.equals(environment);
    }
}
