package dev.conclave.worker.builtin.tools;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.conclave.worker.agent.AgentMessage;
import dev.conclave.worker.agent.AgentToolUse;
import dev.conclave.worker.agent.OpenToolCalls;
import dev.conclave.worker.agent.Session;
import dev.conclave.worker.agent.SetupException;
import dev.conclave.worker.agent.Transcript;
import dev.conclave.worker.builtin.gateway.GatewayClient;
import dev.conclave.worker.json.JsonFields;
import dev.conclave.worker.json.WorkerJson;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URI;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** One agent's tools. Every call is recorded, before and after, however wrong it is. */
public final class Toolbox implements AutoCloseable {
    /** How much of one result the model is shown. The record has the rest. */
    public static final int CHARACTERS_SHOWN = 30_000;

    /** A page of a long text, which leaves room for what is said about it. */
    static final int PAGE_CHARACTERS = 20_000;

    private record Entry(Tool tool, JsonFields definition) {}

    private final Map<String, Entry> entries = new LinkedHashMap<>();
    private final OpenToolCalls open = new OpenToolCalls();
    private final Transcript transcript;

    private Toolbox(Transcript transcript) {
        this.transcript = transcript;
    }

    /** Starts no process but the MCP servers. It fails at once if a tool could not work, before a model call has been paid for. */
    public static Toolbox of(List<String> names, Session session) throws IOException, InterruptedException {
        var toolbox = new Toolbox(session.transcript());
        for (String name : names) {
            Tool tool = named(name, session);
            JsonFields definition =
                    JsonFields.of(WorkerJson.parse(resource(name + ".json")).orElseThrow());
            toolbox.entries.put(name, new Entry(tool, definition));
        }
        for (McpTool tool : McpTool.allOf(session)) {
            toolbox.entries.put(tool.name(), new Entry(tool, tool.definition()));
        }
        return toolbox;
    }

    public List<JsonFields> definitions() {
        return entries.values().stream().map(Entry::definition).toList();
    }

    public ToolResult call(String id, String name, String arguments) throws InterruptedException {
        Entry entry = entries.get(name);
        JsonFields given = JsonFields.of(WorkerJson.parse(arguments).orElse(null));
        String summary = entry == null ? "" : entry.tool().summary(given);
        AgentToolUse use =
                AgentToolUse.of(id, name.isBlank() ? "unknown" : name, name, summary.isEmpty() ? arguments : summary);
        String content = arguments;
        if (entry != null && entry.tool() instanceof ShellTool shell && !summary.isEmpty()) {
            use = AgentToolUse.shell(id, name, summary, shell.directory());
            content = WorkerJson.write(
                    given.with("directory", shell.directory()).with("environment", shell.redactedEnvironment()));
        }
        transcript.add(AgentMessage.of(AgentMessage.Kind.TOOL_CALL, content, open.start(use)));
        ToolResult result = entry == null
                ? ToolResult.error("There is no tool '" + name + "'. You have " + entries.keySet() + ".")
                : run(entry, arguments);
        transcript.add(AgentMessage.of(
                        AgentMessage.Kind.TOOL_RESULT, result.text(), open.end(use, result.failed(), result.exitCode()))
                .with(result.attachment()));
        return result;
    }

    @Override
    public void close() {
        entries.values().forEach(entry -> entry.tool().close());
    }

    static String resource(String name) throws IOException {
        try (InputStream content = Toolbox.class.getResourceAsStream(name)) {
            return new String(requireNonNull(content, name).readAllBytes(), UTF_8);
        }
    }

    private ToolResult run(Entry entry, String arguments) throws InterruptedException {
        if (transcript.isFull()) {
            return ToolResult.error("The call could not be recorded, so it was not made.");
        }
        // An MCP server checks its own arguments, and its schema may allow more than it lists.
        JsonFields allowed = entry.tool() instanceof McpTool
                ? JsonFields.of(WorkerJson.parse(arguments).orElse(null))
                : entry.definition().object("parameters").object("properties");
        Set<String> known = allowed.members().keySet();
        try {
            return entry.tool().run(ToolArguments.parse(arguments, known));
        } catch (ToolException e) {
            return ToolResult.error(String.valueOf(e.getMessage()));
        } catch (IOException | UncheckedIOException | IllegalArgumentException e) {
            return ToolResult.error(e.getClass().getSimpleName() + ": " + e.getMessage());
        }
    }

    private static Tool named(String name, Session session) {
        return switch (name) {
            case "shell" -> new ShellTool(session);
            case "fs" -> new FileTool(session.workspace(), session.directory());
            case "http" -> new HttpTool(URI.create(session.gateway()));
            case "web_search" -> new WebSearchTool(new GatewayClient(session.gateway()));
            case "web_fetch" -> new WebFetchTool(new GatewayClient(session.gateway()));
            case "browser" -> new BrowserTool(session);
            default ->
                throw new SetupException(
                        "tools: '" + name + "' is unknown. Use shell, fs, http, browser, web_search or web_fetch.");
        };
    }
}
