package dev.conclave.cli.run;

import dev.conclave.cli.process.CommandFailure;
import dev.conclave.cli.process.OptionTypes;
import dev.conclave.cli.runfile.RunFileDraft;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The options of a run and of a shell. They stand in for a run file, or override its values. */
public final class TaskOptions {
    @Mixin
    final RepositoryOptions repository = new RepositoryOptions();

    @Option(names = "--task", paramLabel = "TEXT", order = 4, description = "What is to be done.")
    @Nullable
    String task;

    @Option(
            names = "--from",
            paramLabel = "RUN[:AGENT]",
            order = 3,
            description = "Go on from the winner of an ended run, or from that agent.")
    @Nullable
    String from;

    @Option(names = "--model", paramLabel = "NAME", order = 13, description = "The model that the agents use.")
    @Nullable
    String model;

    @Option(names = "--image", paramLabel = "IMAGE", order = 14, description = "The image of their sandboxes.")
    @Nullable
    String image;

    @Option(names = "--backend", paramLabel = "NAME", order = 8, description = "The backend, such as docker.")
    @Nullable
    String backend;

    @Option(names = "--profile", paramLabel = "NAME", order = 7, description = "The profile whose rules apply.")
    @Nullable
    String profile;

    @Option(
            names = "--allow",
            paramLabel = "HOST",
            order = 15,
            split = ",",
            description = "Let them reach a host, or preset:NAME. Repeatable.")
    List<String> allow = new ArrayList<>();

    @Option(names = "--private", order = 16, description = "Let them reach nothing but models.")
    boolean privateNetwork;

    @Option(names = "--public", order = 17, description = "Let them reach any public host, on the record.")
    boolean publicNetwork;

    @Option(names = "--ask", order = 17, description = "Hold a request for any other host until you allow or deny it.")
    boolean ask;

    @Option(
            names = "--max-cost",
            paramLabel = "USD",
            order = 18,
            converter = OptionTypes.Dollars.class,
            description = "The budget of the whole run, in US dollars.")
    @Nullable
    BigDecimal maxCost;

    @Option(
            names = "--timeout",
            paramLabel = "TIME",
            order = 20,
            converter = OptionTypes.Span.class,
            description = "The time that each agent has: seconds, or 10m, 2h.")
    @Nullable
    Duration timeout;

    @Option(
            names = "--attach",
            paramLabel = "FILE",
            order = 6,
            description = "A file that goes with the task, such as a screenshot. Repeatable.")
    List<String> attachments = new ArrayList<>();

    public boolean hasCheck() {
        return repository.check != null;
    }

    /** Writes {@code --from} into the draft. It comes first, since a follow-up's agents have other defaults. */
    public void applyOriginTo(RunFileDraft draft) {
        if (from == null) {
            return;
        }
        List<String> parts = List.of(from.split(":", 2));
        if (parts.contains("")) {
            throw new CommandFailure(CommandFailure.INVALID, "--from: '" + from + "' is not RUN or RUN:AGENT.");
        }
        if (repository.repository != null) {
            throw new CommandFailure(CommandFailure.INVALID, "--from goes on in that run's repository. Remove --repo.");
        }
        draft.override("--from", "from", Map.of("run", parts.getFirst()));
        draft.override("--from", "from.agent", parts.size() == 2 ? parts.getLast() : null);
    }

    /** Writes what was given into the draft, whose agents must be settled. */
    public void applyTo(RunFileDraft draft) {
        draft.override("--task", "task", task);
        draft.override("--profile", "profile", profile);
        draft.override("--max-cost", "max_cost_usd", maxCost);
        AgentOverrides.onRunAndAgents(draft, "--backend", "sandbox.backend", backend);
        AgentOverrides.onRunAndAgents(draft, "--image", "sandbox.image", image);
        AgentOverrides.onRunAndAgents(
                draft, "--timeout", "timeout_seconds", timeout == null ? null : timeout.toSeconds());
        AgentOverrides.onModelAgents(draft, "--model", "model", model);
        if (attachments.contains("")) {
            throw new CommandFailure(CommandFailure.INVALID, "--attach is empty. Name a file.");
        }
        draft.override(
                "--attach",
                "attachments",
                attachments.stream().map(path -> Map.of("path", path)).toList());
        applyNetwork(draft);
        draft.override("--ask", "network.ask", ask ? true : null);
        repository.applyTo(draft);
    }

    private void applyNetwork(RunFileDraft draft) {
        if ((allow.isEmpty() ? 0 : 1) + (privateNetwork ? 1 : 0) + (publicNetwork ? 1 : 0) > 1) {
            throw new CommandFailure(CommandFailure.INVALID, "Choose one of --allow, --private and --public.");
        }
        if (privateNetwork || publicNetwork) {
            String mode = privateNetwork ? "private" : "public";
            draft.override("--" + mode, "network.mode", mode);
            draft.remove("network.allow");
        } else if (!allow.isEmpty()) {
            draft.override("--allow", "network.mode", "allowlist");
            draft.override("--allow", "network.allow", allow);
        }
    }
}
