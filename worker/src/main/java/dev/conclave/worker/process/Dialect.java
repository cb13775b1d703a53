package dev.conclave.worker.process;

import dev.conclave.worker.agent.Outcome;

/** Reads what one run of a program prints, adds its messages to a transcript, and decides its verdict. */
public interface Dialect {
    /** What a line says about the agent's work. */
    enum Progress {
        UNCHANGED,
        /** It is at work, perhaps again after an earlier result. */
        WORKING,
        /** It has given a result, and is stopped unless it exits or goes on soon. */
        CONCLUDED,
        /** It has passed a limit that the dialect keeps, or would never exit by itself, and is stopped now. */
        EXHAUSTED
    }

    Progress onLine(Line line);

    Outcome verdict(Exit exit);
}
