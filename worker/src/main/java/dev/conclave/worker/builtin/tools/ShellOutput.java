package dev.conclave.worker.builtin.tools;

import dev.conclave.worker.agent.AgentMessage;
import dev.conclave.worker.agent.Answer;
import dev.conclave.worker.agent.Outcome;
import dev.conclave.worker.agent.PausableDeadline;
import dev.conclave.worker.agent.Transcript;
import dev.conclave.worker.builtin.text.Clip;
import dev.conclave.worker.process.Dialect;
import dev.conclave.worker.process.Exit;
import dev.conclave.worker.process.Line;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;

/** Keeps the start and the end of what a command prints. It is full when its time is up, which stops the command. */
final class ShellOutput implements Dialect, Transcript {
    private static final int HALF_CHARACTERS = 500_000;

    private final StringBuilder head = new StringBuilder();
    private final Deque<String> tail = new ArrayDeque<>();
    private final PausableDeadline deadline;
    private long tailCharacters;
    private long leftOut;
    private long lastAsked = System.nanoTime();
    private boolean exited;

    ShellOutput(Duration limit) {
        deadline = new PausableDeadline(limit);
    }

    @Override
    public Progress onLine(Line line) {
        keep(line.text());
        return Progress.UNCHANGED;
    }

    @Override
    public void add(AgentMessage message) {
        keep(message.content());
    }

    @Override
    public synchronized boolean isFull() {
        deadline.spendSince(lastAsked);
        lastAsked = System.nanoTime();
        return deadline.isSpent();
    }

    @Override
    public synchronized Outcome verdict(Exit exit) {
        exited = true;
        return new Outcome.Succeeded(Answer.plain(""), exit.code());
    }

    synchronized boolean hasTimedOut() {
        return !exited && deadline.isSpent();
    }

    synchronized String text() {
        return head + (leftOut == 0 ? "" : Clip.mark(leftOut) + "\n") + String.join("", tail);
    }

    private synchronized void keep(String given) {
        String line = Clip.middle(given, HALF_CHARACTERS) + "\n";
        if (tail.isEmpty() && head.length() + line.length() <= HALF_CHARACTERS) {
            head.append(line);
            return;
        }
        tail.add(line);
        tailCharacters += line.length();
        while (tailCharacters > HALF_CHARACTERS && tail.size() > 1) {
            int length = tail.remove().length();
            tailCharacters -= length;
            leftOut += length;
        }
    }
}
