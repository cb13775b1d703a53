package dev.conclave.worker.agent;

import java.io.IOException;
import java.nio.file.Path;

/** One kind of agent: how it is launched, the dialect that it speaks, and how its verdict is decided. */
public interface Driver {
    /**
     * Runs the agent to its end, in a child process or on this thread, adding to the session's transcript as it goes.
     * No process of the agent's may outlive the call.
     *
     * @throws InterruptedException when the worker is being stopped
     * @throws SetupException if the agent cannot start
     */
    Outcome run(Session session) throws IOException, InterruptedException;

    /** Puts into a new folder what a follow-up needs to go on with the conversation, however {@link #run} ended. */
    default void saveConversation(Session session, Path folder) throws IOException {}
}
