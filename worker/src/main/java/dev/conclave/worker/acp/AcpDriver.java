package dev.conclave.worker.acp;

import dev.conclave.protocol.FailureKind;
import dev.conclave.worker.agent.ConversationFiles;
import dev.conclave.worker.agent.FileNames;
import dev.conclave.worker.agent.Outcome;
import dev.conclave.worker.agent.Session;
import dev.conclave.worker.agent.SetupException;
import dev.conclave.worker.process.Dialect;
import dev.conclave.worker.process.ProgramDriver;
import dev.conclave.worker.process.ProgramLaunch;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Runs the user's {@code command} as an agent of the protocol. A subclass gives the launch of one known agent instead. */
public class AcpDriver implements ProgramDriver {
    private @Nullable AcpDialect conversation;

    @Override
    public ProgramLaunch launch(Session session) throws IOException, InterruptedException {
        List<String> command = session.assignment().command();
        if (command.isEmpty()) {
            throw new SetupException("The acp driver needs a command, such as [copilot, --acp].");
        }
        return launchOf(session, command, Map.of());
    }

    @Override
    public final Dialect dialect(Session session, int maxTurns) throws IOException {
        Store store = store();
        conversation = new AcpDialect(
                session, maxTurns, store == null ? null : ConversationFiles.restore(session, store.in(session)));
        return conversation;
    }

    @Override
    public final void saveConversation(Session session, Path folder) throws IOException {
        Store store = store();
        if (store != null && conversation != null) {
            ConversationFiles.save(conversation.sessionId(), store.in(session), store.glob(), folder);
        }
    }

    /** Where an agent keeps what {@code session/load} needs: the files that match, in a folder of its home. */
    record Store(String folder, String glob) {
        Path in(Session session) {
            return FileNames.of(session.environment().get("HOME") + "/" + folder);
        }
    }

    /** Null where that is not known. A follow-up then gets a summary. */
    @Nullable
    Store store() {
        return null;
    }

    @Override
    public final Outcome run(Session session) throws IOException, InterruptedException {
        try (var watch = new BudgetWatch(session.gateway())) {
            Outcome outcome = ProgramDriver.super.run(watch.around(session));
            return watch.refusal()
                    .map(words -> Outcome.failed(FailureKind.BUDGET, words))
                    .orElse(outcome);
        }
    }

    /** The command with {@code options.args}, and the variables beneath the agent's own {@code env}. */
    static ProgramLaunch launchOf(Session session, List<String> command, Map<String, String> variables) {
        var words = new ArrayList<>(command);
        words.addAll(session.assignment().arguments());
        var environment = new HashMap<>(variables);
        environment.putAll(session.environment());
        return new ProgramLaunch(words, environment, "");
    }
}
