package dev.conclave.worker.codex;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.conclave.worker.agent.FileNames;
import dev.conclave.worker.agent.Inbox;
import dev.conclave.worker.agent.Outcome;
import dev.conclave.worker.agent.Session;
import dev.conclave.worker.json.JsonFields;
import dev.conclave.worker.json.WorkerJson;
import dev.conclave.worker.process.Exit;
import dev.conclave.worker.process.Line;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Also hands Codex its messages. {@code codex exec} reads no input once it has its task, so each message becomes a file,
 * which a hook takes after a tool call or when Codex is about to stop. A file that the hook has renamed is delivered.
 */
final class CodexConversation extends CodexDialect {
    /** Without it Codex runs no hook that a person has not reviewed. It does not make Codex trust a project. */
    static final String HOOK_FLAG = "--dangerously-bypass-hook-trust";

    private static final String HOOKS = """
            {"hooks": {
              "PostToolUse": [{"hooks": [{"type": "command", "command": "sh \\"$CODEX_HOME/tell.sh\\" step"}]}],
              "Stop": [{"hooks": [{"type": "command", "command": "sh \\"$CODEX_HOME/tell.sh\\" stop"}]}]}}""";

    /** A file holds the inside of a JSON string. A subagent's steps take none. */
    private static final String SCRIPT = """
            case $(cat) in *'"agent_id":'*) exit 0 ;; esac
            text=
            for file in "$CODEX_HOME"/messages/*.new; do
              mv "$file" "$file.taken" 2>/dev/null && text=$text$(cat "$file.taken")
            done
            [ -n "$text" ] || exit 0
            case $1 in
              step) printf '{"hookSpecificOutput": {"hookEventName": "PostToolUse", "additionalContext": "%s"}}' "$text" ;;
              stop) printf '{"decision": "block", "reason": "%s"}' "$text" ;;
            esac
            """;

    private final Session session;
    private final Path folder;
    private final Map<Path, String> offered = new LinkedHashMap<>();
    private int count;
    private @Nullable String threadId;

    /** Installs the hooks in Codex's home. */
    CodexConversation(Session session, Path home) throws IOException {
        super(
                session.transcript(),
                FileNames.text(session.directory()),
                session.assignment().maxTurns());
        this.session = session;
        folder = Files.createDirectories(home.resolve("messages"));
        Files.writeString(home.resolve("hooks.json"), HOOKS);
        Files.writeString(home.resolve("tell.sh"), SCRIPT);
    }

    synchronized @Nullable String threadId() {
        return threadId;
    }

    synchronized void offerMessages() {
        for (String message : session.inbox().take()) {
            String json = WorkerJson.write(Inbox.asPrompt(List.of(message)) + "\n\n");
            Path file = folder.resolve(String.format(Locale.ROOT, "%06d.new", ++count));
            try {
                Files.move(
                        Files.write(
                                folder.resolve("draft"),
                                json.substring(1, json.length() - 1).getBytes(UTF_8)),
                        file);
                offered.put(file, message);
            } catch (IOException e) {
                session.note("A message could not be handed to Codex (" + e + "): " + message);
            }
        }
    }

    @Override
    protected Progress onObject(JsonFields object, Line line) {
        noteDeliveries();
        if (object.text("type", "").equals("thread.started")) {
            threadId = object.text("thread_id");
        }
        JsonFields item = object.object("item");
        boolean warnsOfFlag = item.text("type", "").equals("error")
                && item.text("message", "").contains(HOOK_FLAG);
        return warnsOfFlag ? Progress.UNCHANGED : super.onObject(object, line);
    }

    @Override
    public Outcome verdict(Exit exit) {
        session.inbox().onArrival(null);
        noteDeliveries();
        offered.values().forEach(session::missed);
        return super.verdict(exit);
    }

    private void noteDeliveries() {
        for (Path file : List.copyOf(offered.keySet())) {
            if (Files.notExists(file)) {
                session.delivered(requireNonNull(offered.remove(file)));
            }
        }
    }
}
