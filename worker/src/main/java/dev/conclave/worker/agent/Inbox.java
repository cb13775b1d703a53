package dev.conclave.worker.agent;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What the run's owner has told the agent, until a driver takes it. Any thread may use it. */
public final class Inbox {
    private final List<String> waiting = new ArrayList<>();
    private int received;
    private @Nullable Runnable listener;

    /** How a message reads in a conversation. A CLI would run one that starts with a slash as its own command. */
    public static String asPrompt(List<String> messages) {
        return "A message from the person who gave you this task:\n\n" + String.join("\n\n", messages);
    }

    /** Never waits. The bridge sends every message again on each connection, and a known number is passed over. */
    public synchronized void add(int number, String text) {
        if (number > received) {
            received = number;
            waiting.add(text);
            announce();
        }
    }

    /** Each message is given out once. */
    public synchronized List<String> take() {
        List<String> taken = List.copyOf(waiting);
        waiting.clear();
        return taken;
    }

    /** The listener runs on a thread of its own whenever there is something to take. Null ends that. */
    public synchronized void onArrival(@Nullable Runnable newListener) {
        listener = newListener;
        announce();
    }

    private void announce() {
        if (listener != null && !waiting.isEmpty()) {
            Thread.ofPlatform().daemon().name("inbox").start(listener);
        }
    }
}
