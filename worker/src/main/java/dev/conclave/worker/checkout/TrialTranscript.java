package dev.conclave.worker.checkout;

import dev.conclave.worker.agent.AgentMessage;
import dev.conclave.worker.agent.PausableDeadline;
import dev.conclave.worker.agent.Session;
import dev.conclave.worker.agent.Transcript;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;

/**
 * The transcript of one further run of the check. It passes on only the end of the output, since many such runs share one
 * attempt's limits. It is full once its time is up, which stops the run.
 */
final class TrialTranscript implements Transcript {
    private static final int LINES = 40;

    private final Transcript attempt;
    private final PausableDeadline deadline;
    private final Deque<AgentMessage> lastLines = new ArrayDeque<>();
    private long lastAsked = System.nanoTime();

    private TrialTranscript(Transcript attempt, Duration limit) {
        this.attempt = attempt;
        deadline = new PausableDeadline(limit);
    }

    static Session limiting(Session session, Duration limit) {
        return session.with(new TrialTranscript(session.transcript(), limit));
    }

    @Override
    public synchronized void add(AgentMessage message) {
        if (message.kind() == AgentMessage.Kind.RAW) {
            lastLines.addLast(message);
            if (lastLines.size() > LINES) {
                lastLines.removeFirst();
            }
        } else {
            lastLines.forEach(attempt::add);
            lastLines.clear();
            attempt.add(message);
        }
    }

    @Override
    public synchronized boolean isFull() {
        deadline.spendSince(lastAsked);
        lastAsked = System.nanoTime();
        return deadline.isSpent();
    }
}
