package dev.conclave.cli.display;

import dev.conclave.client.Run;
import org.jspecify.annotations.Nullable;

/** The column that says whom a line is about. */
record Speakers(int width) {
    private static final int MAX_WIDTH = 24;

    static Speakers of(Run run) {
        int longest = run.allAgents().stream()
                .mapToInt(agent -> agent.name().length())
                .max()
                .orElse(0);
        return new Speakers(Math.min(longest, MAX_WIDTH));
    }

    /** The agent's name, padded; blank for the run itself. */
    String label(@Nullable String agent, Style style) {
        return Style.padded(style.bold(agent == null ? "" : SafeText.line(agent)), width);
    }
}
