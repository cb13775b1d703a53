package dev.conclave.cli.server;

import java.util.function.BooleanSupplier;

/** What a command does about a server that is already running. */
enum Reuse {
    USE,
    /** Use it, and warn that its configuration or keys are out of date. */
    WARN,
    REPLACE,
    /** A lasting server is wanted, but one that will exit is in the way and has work. */
    REFUSE;

    /** Only a server that a command started for itself is ever replaced, and only while it is idle. */
    static Reuse decide(boolean exitsWhenIdle, boolean outdated, boolean lastingWanted, BooleanSupplier idle) {
        if (!exitsWhenIdle || !(outdated || lastingWanted)) {
            return outdated ? WARN : USE;
        }
        if (idle.getAsBoolean()) {
            return REPLACE;
        }
        return lastingWanted ? REFUSE : WARN;
    }
}
