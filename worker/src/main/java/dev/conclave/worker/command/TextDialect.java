package dev.conclave.worker.command;

import dev.conclave.worker.agent.AgentMessage;
import dev.conclave.worker.agent.Answer;
import dev.conclave.worker.agent.Outcome;
import dev.conclave.worker.agent.Transcript;
import dev.conclave.worker.process.Dialect;
import dev.conclave.worker.process.Exit;
import dev.conclave.worker.process.Line;

/** Each line is a message, and the answer is the whole output, trimmed. */
final class TextDialect implements Dialect {
    private final Transcript transcript;
    private final int answerLimit;
    private final StringBuilder answer = new StringBuilder();

    TextDialect(Transcript transcript, int answerLimit) {
        this.transcript = transcript;
        this.answerLimit = answerLimit;
    }

    @Override
    public Progress onLine(Line line) {
        transcript.add(line.as(AgentMessage.Kind.TEXT));
        // An answer that has passed the limit will be cut and marked, so the rest need not be held.
        if (answer.length() <= answerLimit + 1) {
            answer.append(line.text()).append('\n');
        }
        return Progress.UNCHANGED;
    }

    @Override
    public Outcome verdict(Exit exit) {
        return exit.with(Answer.plain(answer.toString().strip()));
    }
}
