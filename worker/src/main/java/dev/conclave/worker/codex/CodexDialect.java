package dev.conclave.worker.codex;

import dev.conclave.protocol.FailureKind;
import dev.conclave.protocol.Sentences;
import dev.conclave.worker.agent.AgentMessage;
import dev.conclave.worker.agent.AgentToolUse;
import dev.conclave.worker.agent.OpenToolCalls;
import dev.conclave.worker.agent.Outcome;
import dev.conclave.worker.agent.Transcript;
import dev.conclave.worker.answers.AnswerParser;
import dev.conclave.worker.json.JsonFields;
import dev.conclave.worker.json.WorkerJson;
import dev.conclave.worker.process.Exit;
import dev.conclave.worker.process.JsonLinesDialect;
import dev.conclave.worker.process.Line;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Reads the events of {@code codex exec --json}. Errors also occur in runs that succeed: only a turn's end decides. */
public class CodexDialect extends JsonLinesDialect {
    private final String directory;
    private final int maxRounds;
    private final OpenToolCalls calls = new OpenToolCalls();
    private String reply = "";
    private int rounds;
    private boolean completed;
    private @Nullable String failure;

    /**
     * @param directory where the agent started, since Codex does not say where a command ran
     * @param maxRounds how many rounds of tool calls it may make; Codex has no limit on turns, and does not report them
     */
    public CodexDialect(Transcript transcript, String directory, int maxRounds) {
        super(transcript);
        this.directory = directory;
        this.maxRounds = maxRounds;
    }

    @Override
    protected Progress onObject(JsonFields object, Line line) {
        switch (object.text("type", "")) {
            case "turn.started" -> {
                completed = false;
                failure = null;
            }
            case "item.started" -> callOf(object.object("item")).ifPresent(this::start);
            case "item.completed" -> onItem(object.object("item"), line);
            case "turn.completed" -> {
                completed = true;
                transcript.add(AgentMessage.of(AgentMessage.Kind.USAGE, WorkerJson.write(object.object("usage"))));
                transcript.add(AgentMessage.of(AgentMessage.Kind.RESULT, reply));
                return Progress.CONCLUDED;
            }
            case "turn.failed" -> {
                failure = object.object("error").text("message", "Codex reported an error.");
                transcript.add(AgentMessage.of(AgentMessage.Kind.RESULT, failure));
                return Progress.CONCLUDED;
            }
            default -> {
                return keepRaw(line);
            }
        }
        return rounds > maxRounds ? Progress.EXHAUSTED : Progress.WORKING;
    }

    @Override
    public Outcome verdict(Exit exit) {
        if (rounds > maxRounds) {
            return exit.reported(
                    FailureKind.MAX_TURNS,
                    "Codex was stopped after max_turns (" + maxRounds + ") rounds of tool calls.");
        }
        if (failure != null) {
            // Codex hides the body of the gateway's 429, and prints these words for its code.
            return failure.startsWith("Quota exceeded")
                    ? exit.reported(
                            FailureKind.BUDGET,
                            Sentences.BUDGET_EXHAUSTED + ", or else the provider's quota. Codex: " + failure)
                    : exit.reported(FailureKind.ofModelError(failure), failure);
        }
        return completed && !reply.isBlank() ? exit.with(AnswerParser.read(reply)) : withoutResult(exit);
    }

    private void onItem(JsonFields item, Line line) {
        switch (item.text("type", "")) {
            case "agent_message" -> {
                reply = item.text("text", "");
                transcript.add(AgentMessage.of(AgentMessage.Kind.TEXT, reply));
            }
            case "reasoning" -> transcript.add(AgentMessage.of(AgentMessage.Kind.THINKING, item.text("text", "")));
            default -> callOf(item).ifPresentOrElse(call -> end(call, item), () -> keepRaw(line));
        }
    }

    private void start(AgentToolUse call) {
        countRound();
        transcript.add(AgentMessage.of(AgentMessage.Kind.TOOL_CALL, String.valueOf(call.input()), calls.start(call)));
    }

    private void end(AgentToolUse call, JsonFields item) {
        if (calls.find(call.callId()).isEmpty()) {
            countRound();
            transcript.add(AgentMessage.of(AgentMessage.Kind.TOOL_CALL, String.valueOf(call.input()), call));
        }
        boolean failed = !item.text("status", "completed").equals("completed");
        String output = item.text("aggregated_output", WorkerJson.write(item));
        transcript.add(AgentMessage.of(
                AgentMessage.Kind.TOOL_RESULT, output, calls.end(call, failed, item.integer("exit_code"))));
    }

    private void countRound() {
        if (calls.isEmpty()) {
            rounds++;
        }
    }

    private Optional<AgentToolUse> callOf(JsonFields item) {
        String id = item.text("id");
        String type = item.text("type", "");
        return switch (type) {
            case "command_execution" -> Optional.of(AgentToolUse.shell(id, type, item.text("command", ""), directory));
            case "file_change" -> Optional.of(AgentToolUse.of(id, "fs", type, WorkerJson.write(item.list("changes"))));
            case "web_search" -> Optional.of(AgentToolUse.of(id, "web_search", type, item.text("query", "")));
            case "mcp_tool_call" ->
                Optional.of(
                        AgentToolUse.of(id, item.text("tool", type), type, WorkerJson.write(item.object("arguments"))));
            default -> Optional.empty();
        };
    }
}
