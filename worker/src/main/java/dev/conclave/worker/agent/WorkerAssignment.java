package dev.conclave.worker.agent;

import static java.util.Objects.requireNonNull;

import dev.conclave.worker.json.JsonFields;
import dev.conclave.worker.json.WorkerJson;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What the worker is to do. {@code fields} is the grant's assignment, as in {@code schemas/Assignment.avsc}. */
public record WorkerAssignment(String run, String agent, JsonFields fields, BridgeLimits limits) {
    /** Reads what the bridge sends. */
    public static WorkerAssignment of(JsonFields sent) {
        return new WorkerAssignment(
                sent.text("run", ""),
                sent.text("agent", ""),
                sent.object("assignment"),
                BridgeLimits.of(sent.object("limits")));
    }

    public String driver() {
        return fields.text("driver", "");
    }

    /** Whether a person works in the sandbox, in place of an agent. */
    public boolean isShell() {
        return driver().equals("shell");
    }

    /** Whether the attempt lasts only as long as the first program in its terminal. */
    public boolean endsWithTerminal() {
        return isShell() && !fields.object("options").isTrue("detach");
    }

    /** Whether the worker is a plain process on the server, with no sandbox around it. */
    public boolean isLocal() {
        return fields.text("environment", "").equals("local");
    }

    /** Whether the run has a repository or a setup, so that the workspace is filled from a snapshot. */
    public boolean hasCheckout() {
        return fields.get("checkout") != null;
    }

    /** Whether the grant names any repository. The bridge adds this to the assignment. */
    public boolean mayReachForge() {
        return fields.isTrue("forge");
    }

    /** With the messages that came before the agent started. */
    public String task() {
        String task = fields.text("task", "");
        return earlyMessages().isEmpty() ? task : task + "\n\n" + Inbox.asPrompt(earlyMessages());
    }

    public List<String> earlyMessages() {
        return texts(fields.list("messages"));
    }

    /** In a follow-up, the earlier task and answer. */
    public @Nullable String earlierSummary() {
        return fields.object("earlier").text("summary");
    }

    /** What the earlier run concluded, where the agent's own conversation does not say. */
    public @Nullable String earlierConclusion() {
        return fields.object("earlier").text("conclusion");
    }

    /** The SHA-256 of the conversation that the agent is to go on with. */
    public @Nullable String earlierTranscript() {
        return fields.object("earlier").text("transcript");
    }

    /** The folder with that conversation as {@link Driver#saveConversation} left it, once the worker has fetched it. */
    public @Nullable Path earlierConversation() {
        String folder = fields.text("conversation_folder");
        return folder == null ? null : FileNames.of(folder);
    }

    public @Nullable Object context() {
        return fields.get("context");
    }

    public List<?> previousResults() {
        return fields.list("previous_results");
    }

    public boolean hasInputsToFetch() {
        return earlierTranscript() != null
                || !fields.list("attachments").isEmpty()
                || !fields.list("result_blobs").isEmpty();
    }

    public Map<String, String> files() {
        return texts(fields.object("files"));
    }

    public Map<String, String> env() {
        return texts(fields.object("env"));
    }

    public String workingDirectory() {
        return fields.text("working_directory", "");
    }

    public @Nullable String model() {
        return fields.text("model");
    }

    public @Nullable String systemPrompt() {
        return fields.text("system_prompt");
    }

    public int maxTurns() {
        return requireNonNull(fields.integer("max_turns"));
    }

    public @Nullable Integer maxTokens() {
        return fields.integer("max_tokens");
    }

    public List<String> command() {
        return texts(fields.list("command"));
    }

    /** The dialect that a command prints. */
    public String output() {
        return fields.text("output", "text");
    }

    /** The JSON Schema as text. */
    public @Nullable String outputSchema() {
        Object schema = fields.get("output_schema");
        return schema == null ? null : WorkerJson.write(schema);
    }

    public @Nullable String reasoningEffort() {
        return fields.text("reasoning_effort");
    }

    public ProjectSettings projectSettings() {
        return ProjectSettings.valueOf(
                fields.text("project_settings", "instructions").toUpperCase(Locale.ROOT));
    }

    /** The files that came with the task, once the worker has fetched them. */
    public List<TaskAttachment> attachments() {
        return fields.list("attachments").stream().map(TaskAttachment::of).toList();
    }

    /** Those attachments that go to the model as images. */
    public List<TaskAttachment> images() {
        return attachments().stream().filter(file -> file.imageType() != null).toList();
    }

    public WorkerAssignment with(String field, Object value) {
        return new WorkerAssignment(run, agent, fields.with(field, value), limits);
    }

    /** Refuses options that the driver does not know, so that none is ignored. */
    public void requireKnownOptions() {
        List<String> known = Drivers.descriptorOf(driver()).options();
        for (String name : fields.object("options").members().keySet()) {
            if (!known.contains(name)) {
                throw new SetupException("The " + driver() + " driver has no option '" + name + "'. It takes "
                        + (known.isEmpty() ? "none" : String.join(", ", known)) + ".");
            }
        }
    }

    /** {@code options.args}: further arguments for an agent's CLI. */
    public List<String> arguments() {
        Object given = fields.object("options").get("args");
        if (given != null && !(given instanceof List<?>)) {
            throw new SetupException("options.args must be a list, such as [--effort, high].");
        }
        return texts(fields.object("options").list("args"));
    }

    private static List<String> texts(List<?> values) {
        return values.stream().map(WorkerJson::asText).toList();
    }

    private static Map<String, String> texts(JsonFields values) {
        var texts = new LinkedHashMap<String, String>();
        values.members().forEach((name, value) -> texts.put(name, WorkerJson.asText(value)));
        return texts;
    }
}
