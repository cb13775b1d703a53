package dev.conclave.worker.builtin;

import dev.conclave.protocol.FailureKind;
import dev.conclave.worker.agent.AgentMessage;
import dev.conclave.worker.agent.Inbox;
import dev.conclave.worker.agent.Outcome;
import dev.conclave.worker.agent.Session;
import dev.conclave.worker.agent.Transcript;
import dev.conclave.worker.agent.WorkerAssignment;
import dev.conclave.worker.answers.AnswerParser;
import dev.conclave.worker.answers.OutputSchema;
import dev.conclave.worker.answers.Prompts;
import dev.conclave.worker.builtin.models.Conversation;
import dev.conclave.worker.builtin.models.ConversationFile;
import dev.conclave.worker.builtin.models.Model;
import dev.conclave.worker.builtin.models.ModelException;
import dev.conclave.worker.builtin.models.ModelTurn;
import dev.conclave.worker.builtin.models.Round;
import dev.conclave.worker.builtin.text.Clip;
import dev.conclave.worker.builtin.tools.ToolResult;
import dev.conclave.worker.builtin.tools.Toolbox;
import dev.conclave.worker.json.WorkerJson;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Asks the model and runs the tools that it calls, until it gives an answer that can be used. */
final class AgentLoop {
    private static final int CORRECTIONS = 2;
    private static final int LOCAL_CORRECTIONS = 1;
    private static final String LAST_TURN = "\n\n[Your next reply is the last. Call no tool: give your final answer.]";
    private static final String WRITTEN_CALL = "The reply is a tool call written as text, so nothing was run."
            + " The model's server may not support tool calls for this model.";

    private final Session session;
    private final WorkerAssignment assignment;
    private final Transcript transcript;
    private final Model model;
    private final Toolbox toolbox;
    private final List<String> tools;
    private final boolean local;
    private Conversation conversation;

    AgentLoop(Session session, Model model, Toolbox toolbox, List<String> tools) throws IOException {
        this.session = session;
        this.assignment = session.assignment();
        this.transcript = session.transcript();
        this.model = model;
        this.toolbox = toolbox;
        this.tools = tools;
        local = assignment.isLocal();
        conversation = opening(session, model);
    }

    private static Conversation opening(Session session, Model model) throws IOException {
        WorkerAssignment assignment = session.assignment();
        Path folder = assignment.earlierConversation();
        if (folder != null) {
            Optional<Conversation> earlier = ConversationFile.read(folder, model.apiPath());
            if (earlier.isPresent()) {
                return earlier.get().told(Prompts.nextTask(assignment));
            }
            session.note(
                    "The agent gets only a summary, since the earlier conversation was with a model of another API.");
        }
        return Conversation.about(Prompts.task(assignment));
    }

    void saveConversation(Path folder) throws IOException {
        ConversationFile.write(conversation, model.apiPath(), folder);
    }

    Outcome run() throws ModelException, InterruptedException {
        int corrections = local ? LOCAL_CORRECTIONS : CORRECTIONS;
        int turns = local ? 1 + LOCAL_CORRECTIONS : assignment.maxTurns();
        for (int turn = 1; !transcript.isFull(); turn++) {
            takeMessages();
            ModelTurn reply = ask();
            if (reply.stop() == ModelTurn.Stop.REFUSED) {
                return Outcome.failed(FailureKind.MODEL_ERROR, ("The model refused the task. " + reply.text()).strip());
            }
            if (reply.calls().isEmpty()) {
                Outcome outcome = judge(reply);
                if (!(outcome instanceof Outcome.Failed failed)) {
                    add(new Round(reply, List.of(), null));
                    if (!takeMessages()) {
                        transcript.add(AgentMessage.of(AgentMessage.Kind.RESULT, reply.text()));
                        return outcome;
                    }
                    // The answer that a message has outdated does not use up a turn.
                    turns++;
                } else if (corrections-- == 0 || turn >= turns || (local && !reply.isWhole())) {
                    return outcome;
                } else {
                    correct(reply, failed.message());
                }
            } else if (local) {
                return Outcome.failed(FailureKind.NO_RESULT, "The model called a tool, but a local agent has none.");
            } else if (turn >= turns) {
                return Outcome.failed(
                        FailureKind.MAX_TURNS, "The agent had no answer after " + turns + " turns. Raise max_turns.");
            } else {
                useTools(reply, turn + 1 == turns);
            }
        }
        return assignment.limits().tooMuchOutput();
    }

    private boolean takeMessages() {
        List<String> messages = session.deliverMessages();
        if (!messages.isEmpty()) {
            conversation = conversation.told(Inbox.asPrompt(messages));
        }
        return !messages.isEmpty();
    }

    /** Nothing tells the size of a model's context, so it is learnt from the provider's refusals. */
    private ModelTurn ask() throws ModelException, InterruptedException {
        while (true) {
            try {
                ModelTurn reply = model.ask(conversation);
                report(AgentMessage.Kind.THINKING, reply.thinking());
                report(AgentMessage.Kind.TEXT, reply.text());
                report(
                        AgentMessage.Kind.USAGE,
                        reply.usage().members().isEmpty() ? "" : WorkerJson.write(reply.usage()));
                return reply;
            } catch (ModelException e) {
                Conversation shorter = e.isOverflow() ? conversation.halved() : conversation;
                if (shorter.size() >= conversation.size()) {
                    throw e;
                }
                trimTo(shorter);
            }
        }
    }

    private Outcome judge(ModelTurn reply) {
        if (reply.stop() == ModelTurn.Stop.CUT_OFF) {
            return Outcome.failed(
                    FailureKind.BAD_OUTPUT,
                    "The reply was cut off at the output limit, which max_tokens or the rest of the budget sets.");
        }
        if (reply.text().isBlank()) {
            return Outcome.failed(FailureKind.NO_RESULT, "The reply was empty.");
        }
        var success = new Outcome.Succeeded(AnswerParser.read(reply.text()), null);
        String schema = assignment.outputSchema();
        Outcome outcome = schema == null ? success : OutputSchema.check(schema, success);
        // An answer in the form that was asked for may well quote a call.
        boolean asAsked = schema == null
                ? !success.answer().text().equals(reply.text().strip())
                : outcome instanceof Outcome.Succeeded;
        return asAsked || !WrittenToolCall.isIn(reply.text(), tools)
                ? outcome
                : Outcome.failed(FailureKind.BAD_OUTPUT, WRITTEN_CALL);
    }

    private void correct(ModelTurn reply, String fault) {
        report(AgentMessage.Kind.STDERR, "conclave: " + fault + " The model is asked again.");
        String advice = fault.equals(WRITTEN_CALL) && !tools.isEmpty()
                ? "Call the tool through the API's function calling, or give your final answer."
                : "Give your final answer again, with that put right.";
        add(new Round(reply, List.of(), fault + "\n\n" + advice));
    }

    private void useTools(ModelTurn reply, boolean beforeLastTurn) throws InterruptedException {
        var results = new ArrayList<Round.Result>();
        for (ModelTurn.Call call : reply.calls()) {
            // No record, no action.
            if (transcript.isFull()) {
                return;
            }
            ToolResult result = toolbox.call(call.id(), call.name(), call.arguments());
            String text = Clip.middle(result.text(), Toolbox.CHARACTERS_SHOWN);
            boolean warn = beforeLastTurn && results.size() + 1 == reply.calls().size();
            results.add(new Round.Result(call.id(), warn ? text + LAST_TURN : text, result.failed()));
        }
        add(new Round(reply, results, null));
    }

    private void add(Round round) {
        conversation = conversation.with(round);
        if (conversation.isTooLong()) {
            trimTo(conversation.trimmed());
        }
    }

    private void trimTo(Conversation shorter) {
        report(
                AgentMessage.Kind.STDERR,
                "conclave: The conversation was trimmed from " + conversation.size() + " to " + shorter.size()
                        + " characters, to fit the model's context.");
        conversation = shorter;
    }

    private void report(AgentMessage.Kind kind, String content) {
        if (!content.isBlank()) {
            transcript.add(AgentMessage.of(kind, content));
        }
    }
}
