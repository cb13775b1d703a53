package dev.conclave.cli.run;

import dev.conclave.cli.process.CommandFailure;
import dev.conclave.cli.process.OptionTypes;
import dev.conclave.cli.runfile.RunFileDraft;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options of {@code run} that say who does the work. */
final class PanelOptions {
    private static final int DEFAULT_AGENTS = 3;

    @Option(
            names = "--agent",
            paramLabel = "DRIVER[:MODEL]",
            order = 10,
            description = "One agent of a mixed panel, such as codex. Repeatable.")
    List<String> members = new ArrayList<>();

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

    /** @param hasModel whether {@code --model} is given */
    void applyTo(RunFileDraft draft, boolean hasModel) {
        boolean shaped = agents != null || driver != null || maxTurns != null || hasModel;
        if (!members.isEmpty()) {
            replacePanel(draft, hasModel);
        } else if ((shaped || draft.fileName().isEmpty()) && draft.has("from") && !draft.has("agents")) {
            forkPanel(draft, shaped);
        } else if (draft.fileName().isEmpty() || (agents != null && !draft.has("agents"))) {
            draft.set("agents", List.of(Map.of("name", "agent")));
            replicate(draft, Objects.requireNonNullElse(agents, DEFAULT_AGENTS));
        } else if (agents != null) {
            replicate(draft, agents);
        }
        AgentOverrides.onModelAgents(draft, "--driver", "driver", driver);
        AgentOverrides.onModelAgents(draft, "--max-turns", "max_turns", maxTurns);
    }

    /** The server fills an entry in from the forked agent, and makes the panel itself where no option shapes it. */
    private void forkPanel(RunFileDraft draft, boolean shaped) {
        if (shaped) {
            draft.set("agents", List.of(Map.of()));
            replicate(draft, Objects.requireNonNullElse(agents, draft.has("from.agent") ? 1 : DEFAULT_AGENTS));
        }
    }

    /** Each is named after its driver, so that the standings say who won. */
    private void replacePanel(RunFileDraft draft, boolean hasModel) {
        if (driver != null || (hasModel && members.stream().anyMatch(member -> member.contains(":")))) {
            throw new CommandFailure(
                    CommandFailure.INVALID,
                    "--agent names the " + (driver == null ? "model" : "driver") + " itself. Remove "
                            + (driver == null ? "--model." : "--driver."));
        }
        List<String> drivers =
                members.stream().map(member -> member.split(":", 2)[0]).toList();
        draft.override("--agent", "agents", Collections.nCopies(members.size(), Map.of()));
        for (int i = 0; i < members.size(); i++) {
            // A model's own name may have a colon, as in qwen3:8b.
            List<String> parts = List.of(members.get(i).split(":", 2));
            String kind = parts.getFirst();
            if (!kind.matches("[\\w-]+") || parts.getLast().isBlank()) {
                throw new CommandFailure(
                        CommandFailure.INVALID,
                        "--agent: '" + members.get(i)
                                + "' is not DRIVER or DRIVER:MODEL, such as codex or builtin:qwen3:8b.");
            }
            int number = Collections.frequency(drivers.subList(0, i + 1), kind);
            draft.set("agents[" + i + "].name", Collections.frequency(drivers, kind) == 1 ? kind : kind + "-" + number);
            draft.set("agents[" + i + "].driver", kind);
            draft.override("--agent", "agents[" + i + "].model", parts.size() == 2 ? parts.getLast() : null);
        }
        if (agents == null) {
            runTogether(draft, members.size());
        } else {
            replicate(draft, agents);
        }
    }

    private static void replicate(RunFileDraft draft, int count) {
        int kinds = draft.items("agents").size();
        if (kinds != 1) {
            throw new CommandFailure(
                    CommandFailure.INVALID,
                    "--agents makes copies of one agent, but this panel has " + kinds
                            + ". Repeat --agent for each, or give replicas in the run file.");
        }
        draft.override("--agents", "agents[0].replicas", count);
        runTogether(draft, count);
    }

    /** A limit that the file or its workflow sets is kept. */
    private static void runTogether(RunFileDraft draft, int count) {
        if (!draft.has("max_concurrent") && !draft.has("workflow")) {
            draft.set("max_concurrent", count);
        }
    }
}
