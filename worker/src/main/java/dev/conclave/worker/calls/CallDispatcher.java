package dev.conclave.worker.calls;

import static java.util.Objects.requireNonNull;

import dev.conclave.protocol.WorkerNames;
import dev.conclave.worker.agent.FileNames;
import dev.conclave.worker.agent.Session;
import dev.conclave.worker.agent.WorkerEnvironment;
import dev.conclave.worker.json.JsonFields;
import dev.conclave.worker.json.WorkerJson;
import dev.conclave.worker.link.CallConnection;
import dev.conclave.worker.process.ProcessTree;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The commands and terminals of one attempt. They are served from when the agent's workspace is ready until the agent
 * has ended; one that comes early waits.
 */
public final class CallDispatcher {
    /** Writes the agent's changes so far to a file, and says whether it has a repository. */
    public interface ChangesWriter {
        boolean write(Path file) throws IOException, InterruptedException;
    }

    private final WorkerEnvironment sandbox;
    private final List<CallConnection> lines = new ArrayList<>();
    private final List<Execution> executions = new ArrayList<>();

    private @Nullable Session session;
    private @Nullable SandboxTerminal terminal;
    private volatile ChangesWriter changes = _ -> false;
    private boolean used;
    private boolean ended;

    public CallDispatcher(WorkerEnvironment sandbox) {
        this.sandbox = sandbox;
    }

    /** Calls the bridge back, on a thread of its own. */
    public void answer(String id) {
        Thread.ofPlatform().daemon().name("call").start(() -> {
            try (CallConnection line = CallConnection.open(sandbox, id)) {
                attend(line, id);
            } catch (IOException | InterruptedException hungUp) {
                // The bridge tells the caller, and records it.
            }
        });
    }

    public void answerDiffsWith(ChangesWriter writer) {
        changes = writer;
    }

    /** Lets calls run in the agent's directory and with its variables. A local agent is a process on the server. */
    public synchronized void serve(Session ready) {
        session = ready;
        ended |= ready.assignment().isLocal();
        notifyAll();
    }

    public synchronized SandboxTerminal terminal() throws IOException {
        if (ended) {
            throw new IOException("The agent has ended");
        }
        if (terminal == null) {
            terminal = new SandboxTerminal(requireNonNull(session));
            used = true;
        }
        return terminal;
    }

    /** Hangs up on every caller and ends what they started, so that nothing writes while the patch is taken. */
    public void end() throws InterruptedException {
        var roots = new ArrayList<ProcessHandle>();
        SandboxTerminal open;
        Session served;
        synchronized (this) {
            ended = true;
            notifyAll();
            if (!used) {
                return;
            }
            lines.forEach(CallConnection::close);
            executions.forEach(execution -> roots.add(execution.process()));
            open = terminal;
            served = requireNonNull(session);
        }
        if (open != null) {
            roots.addAll(open.hangUp());
        }
        ProcessTree.ofAgent(served, roots).end(served.timing().stopGrace());
    }

    private void attend(CallConnection line, String id) throws IOException, InterruptedException {
        JsonFields request = JsonFields.of(WorkerJson.parse(line.read().text()).orElse(null));
        Session ready = admit(line);
        try {
            if (request.get("terminal") != null) {
                terminal().attach(line, request.object("terminal"));
            } else if (request.object("exec").list("command").equals(List.of(WorkerNames.DIFF_COMMAND))) {
                showChanges(line, ready, id);
            } else {
                execute(line, ready, id, request.object("exec"));
            }
        } finally {
            synchronized (this) {
                lines.remove(line);
            }
        }
    }

    private synchronized Session admit(CallConnection line) throws IOException, InterruptedException {
        while (session == null && !ended) {
            wait();
        }
        if (ended) {
            throw new IOException("The agent has ended");
        }
        used = true;
        lines.add(line);
        return requireNonNull(session);
    }

    private void showChanges(CallConnection line, Session ready, String id) throws IOException, InterruptedException {
        Path file = ready.scratch().resolve("changes-" + id);
        try {
            List<String> command = changes.write(file)
                    ? List.of("/bin/cat", FileNames.text(file))
                    : List.of("/bin/sh", "-c", "echo This agent has no repository. >&2; exit 1");
            execute(line, ready, id, JsonFields.EMPTY.with("command", command));
        } finally {
            Files.deleteIfExists(file);
        }
    }

    private void execute(CallConnection line, Session ready, String id, JsonFields request)
            throws IOException, InterruptedException {
        Execution execution;
        synchronized (this) {
            execution = ended ? null : Execution.start(ready, id, request, line).orElse(null);
            if (execution == null) {
                return;
            }
            executions.add(execution);
        }
        try {
            execution.watch();
        } finally {
            synchronized (this) {
                executions.remove(execution);
            }
        }
    }
}
