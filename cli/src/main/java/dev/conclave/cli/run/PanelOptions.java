package dev.conclave.cli.run;

import dev.conclave.cli.process.CommandFailure;
import dev.conclave.cli.process.OptionTypes;
import dev.conclave.client.JsonObject;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options of {@code run} that have no meaning for a shell. */
final class PanelOptions {
    private static final int DEFAULT_AGENTS = 3;

    @Option(
            names = "--agents",
            paramLabel = "N",
            order = 11,
            converter = OptionTypes.Count.class,
            description = "How many agents work on it at once. Default: " + DEFAULT_AGENTS + ".")
    @Nullable
    Integer agents;

    @Option(names = "--driver", paramLabel = "NAME", order = 12, description = "The agent, such as claude-code.")
    @Nullable
    String driver;

    @Option(
            names = "--max-turns",
            paramLabel = "N",
            order = 19,
            converter = OptionTypes.Count.class,
            description = "The most turns that each agent may take.")
    @Nullable
    Integer maxTurns;

    boolean isUsed() {
        return agents != null || driver != null || maxTurns != null;
    }

    Submission submission(TaskOptions task) {
        if (task.task == null) {
            throw new CommandFailure(
                    CommandFailure.INVALID, "Name a run file, or give a task with --task.\nSee: conclave run --help");
        }
        int count = Objects.requireNonNullElse(agents, DEFAULT_AGENTS);
        return task.submission(
                JsonObject.empty()
                        .with("name", "agent")
                        .with("replicas", count)
                        .withOptional("driver", driver)
                        .withOptional("max_turns", maxTurns),
                JsonObject.empty().with("max_concurrent", count));
    }
}
