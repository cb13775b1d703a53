package dev.conclave.sandbox.backend;

import java.util.Optional;

/** A backend that can keep a note on a sandbox itself, so that a manager needs no file to adopt it. */
public interface NoteKeeper extends Backend {
    /** Replaces the note of a sandbox that it holds. */
    void note(String sandboxId, String attempt, String text);

    /** The note on this node's sandbox for that attempt. */
    Optional<String> noteOf(String attempt);
}
