package dev.conclave.worker.claude;

import dev.conclave.worker.agent.Inbox;
import dev.conclave.worker.agent.Outcome;
import dev.conclave.worker.agent.Session;
import dev.conclave.worker.json.JsonFields;
import dev.conclave.worker.json.WorkerJson;
import dev.conclave.worker.process.DuplexDialect;
import dev.conclave.worker.process.Exit;
import dev.conclave.worker.process.InputWriter;
import dev.conclave.worker.process.Line;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Also writes to Claude Code: the task, and each message as it comes. Claude Code holds one back until its next step,
 * and says when it takes it up. Its input is closed at the first result, after which it answers what it has, and exits.
 */
final class ClaudeCodeConversation extends ClaudeCodeDialect implements DuplexDialect {
    private final Session session;
    private final String task;
    private final Map<String, String> queuedById = new LinkedHashMap<>();
    private @Nullable InputWriter input;
    private @Nullable String sessionId;

    /** @param task as {@link #line} gives it */
    ClaudeCodeConversation(Session session, String task) {
        super(session.transcript());
        this.session = session;
        this.task = task;
    }

    static JsonFields line(Object content) {
        return JsonFields.EMPTY
                .with("type", "user")
                .with("message", JsonFields.EMPTY.with("role", "user").with("content", content));
    }

    @Override
    public synchronized void open(InputWriter programsInput) {
        input = programsInput;
        programsInput.write(task);
        session.inbox().onArrival(this::passMessagesOn);
    }

    synchronized @Nullable String sessionId() {
        return sessionId;
    }

    @Override
    protected Progress onObject(JsonFields object, Line line) {
        String type = object.text("type", "");
        if (type.equals("command_lifecycle")) {
            String taken = object.text("state", "").equals("started")
                    ? queuedById.remove(object.text("command_uuid", ""))
                    : null;
            if (taken == null) {
                return Progress.UNCHANGED;
            }
            session.delivered(taken);
            return Progress.WORKING;
        }
        if (type.equals("system") && object.text("subtype", "").equals("init")) {
            sessionId = object.text("session_id");
        } else if (type.equals("result")) {
            passMessagesOn();
            endInput();
        }
        return super.onObject(object, line);
    }

    @Override
    public Outcome verdict(Exit exit) {
        endInput();
        queuedById.values().forEach(session::missed);
        return super.verdict(exit);
    }

    private synchronized void passMessagesOn() {
        if (input == null) {
            return;
        }
        for (String message : session.inbox().take()) {
            String id = UUID.randomUUID().toString();
            queuedById.put(id, message);
            input.write(WorkerJson.write(line(Inbox.asPrompt(List.of(message))).with("uuid", id)));
        }
    }

    private synchronized void endInput() {
        if (input != null) {
            input.end();
            input = null;
        }
    }
}
