package dev.conclave.worker.builtin.models;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * The task, which is never trimmed, and the rounds since.
 *
 * @param dropped how many of the first rounds are gone
 * @param room the characters that the rounds may take
 */
public record Conversation(String task, List<Round> rounds, int dropped, int room) {
    /** About 120,000 tokens. */
    private static final int USUAL_ROOM = 400_000;

    private static final int OLD_RESULT_CHARACTERS = 400;

    public static Conversation about(String task) {
        return new Conversation(task, List.of(), 0, USUAL_ROOM);
    }

    public Conversation with(Round round) {
        return new Conversation(
                task, Stream.concat(rounds.stream(), Stream.of(round)).toList(), dropped, room);
    }

    /** With the user's words as the last that the model reads. */
    public Conversation told(String text) {
        if (rounds.isEmpty()) {
            return new Conversation(task + "\n\n" + text, rounds, dropped, room);
        }
        var all = new ArrayList<>(rounds);
        all.add(all.removeLast().alsoTold(text));
        return new Conversation(task, all, dropped, room);
    }

    public int size() {
        return sizeOf(rounds);
    }

    public boolean isTooLong() {
        return size() > room;
    }

    /** For a model whose context has proved too small for this. It is no smaller if there is nothing left to trim. */
    public Conversation halved() {
        return new Conversation(task, rounds, dropped, size() * 3 / 4).trimmed();
    }

    /**
     * Shortens old results, then drops old rounds, then shortens the last results. It frees a third of the room, since
     * each trim empties the provider's cache. Signed thinking goes too: it is valid only after the text that it followed.
     */
    public Conversation trimmed() {
        int target = room / 3 * 2;
        var kept = new ArrayList<>(
                rounds.stream().map(Round::withoutSignedThinking).toList());
        int size = sizeOf(kept);
        for (int i = 0; i < kept.size() - 1 && size > target; i++) {
            size -= kept.get(i).size();
            kept.set(i, kept.get(i).withResultsCutTo(OLD_RESULT_CHARACTERS));
            size += kept.get(i).size();
        }
        var opening = new StringBuilder(task);
        while (kept.size() > 1 && size > target) {
            Round gone = kept.removeFirst();
            size -= gone.size();
            if (gone.told() != null) {
                opening.append("\n\n").append(gone.told());
            }
        }
        if (size > target) {
            Round last = kept.getLast();
            int share = target / 2 / Math.max(1, last.results().size());
            kept.set(0, last.withResultsCutTo(Math.max(OLD_RESULT_CHARACTERS, share)));
        }
        return new Conversation(opening.toString(), kept, dropped + rounds.size() - kept.size(), room);
    }

    /** The first message. */
    String opening() {
        return dropped == 0 ? task : task + "\n\n[Your first " + dropped + " turns on this task are left out.]";
    }

    private static int sizeOf(List<Round> rounds) {
        return rounds.stream().mapToInt(Round::size).sum();
    }
}
