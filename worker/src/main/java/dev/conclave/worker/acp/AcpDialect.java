package dev.conclave.worker.acp;

import dev.conclave.protocol.FailureKind;
import dev.conclave.worker.agent.AgentMessage;
import dev.conclave.worker.agent.FileNames;
import dev.conclave.worker.agent.Inbox;
import dev.conclave.worker.agent.McpServer;
import dev.conclave.worker.agent.Outcome;
import dev.conclave.worker.agent.Session;
import dev.conclave.worker.agent.TaskAttachment;
import dev.conclave.worker.answers.AnswerParser;
import dev.conclave.worker.answers.Prompts;
import dev.conclave.worker.json.JsonFields;
import dev.conclave.worker.json.WorkerJson;
import dev.conclave.worker.process.DuplexDialect;
import dev.conclave.worker.process.Exit;
import dev.conclave.worker.process.InputWriter;
import dev.conclave.worker.process.JsonLinesDialect;
import dev.conclave.worker.process.Line;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The client's side of version 1 of the protocol, in JSON-RPC with one message a line: {@code initialize}, then
 * {@code session/load} or {@code session/new}, and a {@code session/prompt} for the task. The protocol has no way to
 * steer a turn, so messages that came during one are the next prompt.
 * It offers the agent no files and no terminal, so the agent
 * uses its own, and it allows whatever the agent asks to do: the sandbox is the limit.
 */
final class AcpDialect extends JsonLinesDialect implements DuplexDialect {
    private static final int INITIALIZE = 1;
    private static final int NEW_SESSION = 2;
    private static final int PROMPT = 3;
    private static final int LOAD_SESSION = 4;
    private static final int NO_SUCH_METHOD = -32601;

    private final Session session;
    private final int maxRounds;
    private final AcpToolCalls calls;
    private final String firstTask;
    private final String nextTask;
    private final List<JsonFields> images = new ArrayList<>();
    private final StringBuilder chunks = new StringBuilder();
    private AgentMessage.Kind kindOfChunks = AgentMessage.Kind.TEXT;
    private Consumer<String> input = _ -> {};
    private JsonFields sessionParameters = JsonFields.EMPTY;
    private @Nullable String sessionId;
    private boolean replaying;
    private String reply = "";
    private @Nullable String stopReason;
    private Outcome.@Nullable Failed failure;

    /** @param earlierSession the conversation to go on with, whose files are in place */
    AcpDialect(Session session, int maxRounds, @Nullable String earlierSession) throws IOException {
        super(session.transcript());
        sessionId = earlierSession;
        this.session = session;
        this.maxRounds = maxRounds;
        calls = new AcpToolCalls(transcript, FileNames.text(session.directory()));
        // The protocol has no system prompt.
        String instructions = "How to work:\n\n" + Prompts.instructions(session.assignment()) + "\n\n";
        firstTask = instructions + "The task:\n\n" + Prompts.task(session.assignment());
        nextTask = instructions + Prompts.nextTask(session.assignment());
        for (TaskAttachment image : session.assignment().images()) {
            images.add(JsonFields.EMPTY
                    .with("type", "image")
                    .with("mimeType", image.imageType())
                    .with("data", image.base64()));
        }
    }

    @Nullable
    String sessionId() {
        return sessionId;
    }

    @Override
    public void open(InputWriter programsInput) {
        input = programsInput::write;
        request(
                INITIALIZE,
                "initialize",
                JsonFields.EMPTY.with("protocolVersion", BigDecimal.ONE).with("clientCapabilities", JsonFields.EMPTY));
    }

    @Override
    protected Progress onObject(JsonFields message, Line line) {
        if (isOver()) {
            return Progress.UNCHANGED;
        }
        String method = message.text("method");
        Object id = message.get("id");
        if (method == null) {
            onResponse(message, line);
        } else if (id != null) {
            onRequest(id, method, message.object("params"));
        } else if (method.equals("session/update")) {
            onUpdate(message.object("params").object("update"), line);
        } else {
            keepRaw(line);
        }
        // An agent waits for the next prompt, so it is stopped as soon as this one is answered.
        return isOver() ? Progress.EXHAUSTED : Progress.WORKING;
    }

    @Override
    public Outcome verdict(Exit exit) {
        flush();
        if (failure != null) {
            return failure;
        }
        if (calls.rounds() > maxRounds) {
            return exit.reported(
                    FailureKind.MAX_TURNS,
                    "The agent was stopped after max_turns (" + maxRounds + ") rounds of tool calls.");
        }
        if (stopReason == null) {
            return withoutResult(exit);
        }
        return switch (stopReason) {
            case "end_turn" ->
                reply.isBlank()
                        ? exit.unexplained(FailureKind.NO_RESULT, "The agent ended its turn with no answer.")
                        : new Outcome.Succeeded(AnswerParser.read(reply), null);
            case "max_tokens" -> exit.reported(FailureKind.BAD_OUTPUT, "The reply was cut off at the output limit.");
            case "max_turn_requests" ->
                exit.reported(FailureKind.MAX_TURNS, "The agent reached its own limit of turns.");
            case "refusal" -> exit.reported(FailureKind.MODEL_ERROR, ("The model refused the task. " + reply).strip());
            default ->
                exit.unexplained(FailureKind.NO_RESULT, "The agent stopped for the reason '" + stopReason + "'.");
        };
    }

    private boolean isOver() {
        return stopReason != null || failure != null || calls.rounds() > maxRounds;
    }

    private void onResponse(JsonFields response, Line line) {
        int id = Objects.requireNonNullElse(response.integer("id"), 0);
        JsonFields result = response.object("result");
        if (id < INITIALIZE || id > LOAD_SESSION) {
            keepRaw(line);
        } else if (id == LOAD_SESSION && response.get("error") != null) {
            startOver(wordsOf(response.object("error")));
        } else if (response.get("error") != null) {
            String words = wordsOf(response.object("error"));
            fail(id == PROMPT ? FailureKind.ofModelError(words) : FailureKind.SANDBOX, words);
        } else if (id == INITIALIZE) {
            openSession(result);
        } else if (id == NEW_SESSION) {
            sessionId = result.text("sessionId");
            prompt(images, firstTask);
        } else if (id == LOAD_SESSION) {
            replaying = false;
            prompt(images, nextTask);
        } else {
            flush();
            stopReason = result.text("stopReason", "");
            if (result.get("usage") != null) {
                transcript.add(AgentMessage.of(AgentMessage.Kind.USAGE, WorkerJson.write(result.object("usage"))));
            }
            transcript.add(AgentMessage.of(AgentMessage.Kind.RESULT, reply));
            List<String> messages = stopReason.equals("end_turn") ? session.deliverMessages() : List.of();
            if (!messages.isEmpty()) {
                stopReason = null;
                reply = "";
                prompt(List.of(), Inbox.asPrompt(messages));
            }
        }
    }

    private void prompt(List<JsonFields> pictures, String text) {
        List<JsonFields> blocks = Stream.concat(
                        pictures.stream(),
                        Stream.of(JsonFields.EMPTY.with("type", "text").with("text", text)))
                .toList();
        request(
                PROMPT,
                "session/prompt",
                JsonFields.EMPTY.with("sessionId", sessionId).with("prompt", blocks));
    }

    private void startOver(String reason) {
        session.note("The agent gets only a summary, since it could not load its earlier conversation: " + reason);
        replaying = false;
        request(NEW_SESSION, "session/new", sessionParameters);
    }

    private void openSession(JsonFields greeting) {
        if (!Objects.equals(greeting.integer("protocolVersion"), 1)) {
            fail(FailureKind.SANDBOX, "The agent does not speak version 1 of the Agent Client Protocol.");
            return;
        }
        if (!images.isEmpty()
                && !greeting.object("agentCapabilities")
                        .object("promptCapabilities")
                        .isTrue("image")) {
            session.note("This agent takes no images, so it has the attached ones only as files.");
            images.clear();
        }
        sessionParameters = JsonFields.EMPTY
                .with("cwd", FileNames.text(session.directory()))
                .with("mcpServers", serversFor(greeting.object("agentCapabilities")));
        replaying = sessionId != null;
        if (replaying) {
            request(LOAD_SESSION, "session/load", sessionParameters.with("sessionId", sessionId));
        } else {
            request(NEW_SESSION, "session/new", sessionParameters);
        }
    }

    private List<JsonFields> serversFor(JsonFields abilities) {
        var servers = new ArrayList<JsonFields>();
        for (McpServer server : McpServer.allOf(session)) {
            JsonFields named = JsonFields.EMPTY.with("name", server.name());
            if (!server.isRemote()) {
                servers.add(named.with("command", server.command().getFirst())
                        .with("args", server.arguments())
                        .with("env", List.of()));
            } else if (abilities.object("mcpCapabilities").isTrue("http")) {
                servers.add(named.with("type", "http").with("url", server.url()).with("headers", List.of()));
            } else {
                session.note(
                        "This agent takes no MCP server over HTTP, so it goes on without '" + server.name() + "'.");
            }
        }
        return servers;
    }

    private void onRequest(Object id, String method, JsonFields parameters) {
        JsonFields response = JsonFields.EMPTY.with("id", id);
        if (!method.equals("session/request_permission")) {
            JsonFields error = JsonFields.EMPTY
                    .with("code", new BigDecimal(NO_SUCH_METHOD))
                    .with("message", "Method not found");
            send(response.with("error", error));
            return;
        }
        onToolCall(parameters.object("toolCall"), true);
        // Agents name their options as they like; only the kinds are fixed.
        JsonFields outcome = Stream.of("allow_once", "allow_always")
                .flatMap(kind -> parameters.list("options").stream()
                        .map(JsonFields::of)
                        .filter(option -> option.text("kind", "").equals(kind)))
                .filter(_ -> !isOver())
                .findFirst()
                .map(option -> JsonFields.EMPTY.with("outcome", "selected").with("optionId", option.get("optionId")))
                .orElse(JsonFields.EMPTY.with("outcome", "cancelled"));
        send(response.with("result", JsonFields.EMPTY.with("outcome", outcome)));
    }

    /** A session that is being loaded repeats its earlier updates, which are in the earlier run's trail. */
    private void onUpdate(JsonFields update, Line line) {
        if (replaying) {
            return;
        }
        switch (update.text("sessionUpdate", "")) {
            case "agent_message_chunk" -> addChunk(AgentMessage.Kind.TEXT, update);
            case "agent_thought_chunk" -> addChunk(AgentMessage.Kind.THINKING, update);
            case "tool_call", "tool_call_update" -> onToolCall(update, false);
            case "user_message_chunk", "available_commands_update", "usage_update" -> {}
            default -> keepRaw(line);
        }
    }

    /** What was said before a call is no answer. */
    private void onToolCall(JsonFields update, boolean asking) {
        flush();
        reply = "";
        calls.update(update, asking);
    }

    private void addChunk(AgentMessage.Kind kind, JsonFields update) {
        String text = update.object("content").text("text", "");
        if (kind != kindOfChunks && !text.isEmpty()) {
            flush();
            kindOfChunks = kind;
        }
        chunks.append(text);
    }

    private void flush() {
        String text = chunks.toString();
        chunks.setLength(0);
        if (!text.isBlank()) {
            transcript.add(AgentMessage.of(kindOfChunks, text));
            reply += kindOfChunks == AgentMessage.Kind.TEXT ? text : "";
        }
    }

    private void fail(FailureKind kind, String words) {
        flush();
        failure = new Outcome.Failed(kind, words, null);
    }

    /** Several agents say only "Internal error", and put the provider's words in the data. */
    private static String wordsOf(JsonFields error) {
        String message = error.text("message", "The agent reported an error");
        Object data = error.get("data");
        return data == null ? message : message + ": " + error.object("data").text("details", WorkerJson.asText(data));
    }

    private void request(int id, String method, JsonFields parameters) {
        send(JsonFields.EMPTY
                .with("id", new BigDecimal(id))
                .with("method", method)
                .with("params", parameters));
    }

    private void send(JsonFields message) {
        input.accept(WorkerJson.write(message.with("jsonrpc", "2.0")));
    }
}
