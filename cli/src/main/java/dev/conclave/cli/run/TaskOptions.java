package dev.conclave.cli.run;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.conclave.cli.connection.FailureHandler;
import dev.conclave.cli.process.CommandFailure;
import dev.conclave.cli.process.OptionTypes;
import dev.conclave.client.JsonObject;
import dev.conclave.client.ProblemException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that stand in for a run file. */
public final class TaskOptions {
    /** The option behind each key of the run file that these options write. */
    private static final Map<String, String> OPTIONS = Map.ofEntries(
            Map.entry("task", "--task"),
            Map.entry("agents", "--agents"),
            Map.entry("replicas", "--agents"),
            Map.entry("max_concurrent", "--agents"),
            Map.entry("driver", "--driver"),
            Map.entry("model", "--model"),
            Map.entry("profile", "--profile"),
            Map.entry("backend", "--backend"),
            Map.entry("image", "--image"),
            Map.entry("allow", "--allow"),
            Map.entry("repository", "--repo"),
            Map.entry("name", "--repo"),
            Map.entry("setup", "--setup"),
            Map.entry("check", "--check"),
            Map.entry("protect", "--protect"),
            Map.entry("max_cost_usd", "--max-cost"),
            Map.entry("max_turns", "--max-turns"),
            Map.entry("timeout_seconds", "--timeout"));

    @Option(names = "--task", paramLabel = "TEXT", order = 6, description = "What is to be done.")
    @Nullable
    String task;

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
            names = "--repo",
            paramLabel = "PATH|NAME",
            order = 21,
            description = "The repository: a checkout, such as '.', or a hosted OWNER/NAME.")
    @Nullable
    String repository;

    @Option(
            names = "--setup",
            paramLabel = "CMD",
            order = 22,
            description = "A shell command that runs once. Each agent gets what it leaves.")
    @Nullable
    String setup;

    @Option(
            names = "--check",
            paramLabel = "CMD",
            order = 23,
            description = "A shell command that judges each agent's changes. The best that pass it win.")
    public @Nullable String check;

    @Option(
            names = "--protect",
            paramLabel = "GLOB",
            order = 24,
            description = "Paths to put back before the check. Repeatable. Default: the usual test paths.")
    List<String> protect = new ArrayList<>();

    /** Whether any of these options was given. */
    boolean isUsed() {
        return networkChoices() > 0
                || !protect.isEmpty()
                || Stream.<@Nullable Object>of(
                                task, model, image, profile, backend, maxCost, timeout, repository, setup, check)
                        .anyMatch(Objects::nonNull);
    }

    /** A run of that agent. The options add to the keys that are given, and outrank them. */
    public Submission submission(JsonObject agent, JsonObject keys) {
        if (networkChoices() > 1) {
            throw new CommandFailure(CommandFailure.INVALID, "Choose one of --allow, --private and --public.");
        }
        if (check != null && repository == null) {
            throw new CommandFailure(
                    CommandFailure.INVALID, "--check judges changes to a repository. Name one, as with: --repo .");
        }
        if (check == null && !protect.isEmpty()) {
            throw new CommandFailure(CommandFailure.INVALID, "--protect has no effect without --check.");
        }
        return new Submission(runFile(agent, keys).toString().getBytes(UTF_8), "--task", this::describe);
    }

    private JsonObject runFile(JsonObject agent, JsonObject keys) {
        JsonObject sandbox = JsonObject.empty().withOptional("backend", backend).withOptional("image", image);
        return keys.withOptional("task", task)
                .withOptional("profile", profile)
                .with("agents", List.of(agent.withOptional("model", model)))
                .withOptional("repository", repository == null ? null : repository(repository))
                .withOptional("setup", setup == null ? null : shell("--setup", setup))
                .withOptional(
                        "synthesis",
                        check == null
                                ? null
                                : JsonObject.empty()
                                        .with("strategy", "verified")
                                        .with("check", shell("--check", check))
                                        .withOptional("protect", protect.isEmpty() ? null : protect))
                .withOptional("network", network())
                .withOptional("sandbox", sandbox.equals(JsonObject.empty()) ? null : sandbox)
                .withOptional("max_cost_usd", maxCost)
                .withOptional("timeout_seconds", timeout == null ? null : timeout.toSeconds());
    }

    /** A folder that exists is meant before a hosted repository of the same name. */
    private static JsonObject repository(String given) {
        if (given.isEmpty()) {
            throw new CommandFailure(
                    CommandFailure.INVALID, "--repo is empty. Name a checkout, such as '.', or a hosted OWNER/NAME.");
        }
        boolean hosted =
                (given.matches("\\w[\\w.-]*/[\\w.-]+") || given.contains(":")) && !Files.exists(Path.of(given));
        return JsonObject.empty().with(hosted ? "name" : "path", given);
    }

    /** An empty check, as from a variable that is not set, would pass every patch. */
    private static List<String> shell(String option, String script) {
        if (script.isBlank()) {
            throw new CommandFailure(CommandFailure.INVALID, option + " is empty. Give it a command.");
        }
        return List.of("sh", "-c", script);
    }

    private @Nullable JsonObject network() {
        if (privateNetwork || publicNetwork) {
            return JsonObject.empty().with("mode", privateNetwork ? "private" : "public");
        }
        return allow.isEmpty()
                ? null
                : JsonObject.empty().with("mode", "allowlist").with("allow", allow);
    }

    private int networkChoices() {
        return (allow.isEmpty() ? 0 : 1) + (privateNetwork ? 1 : 0) + (publicNetwork ? 1 : 0);
    }

    /** The user wrote no file, so a fault names the option, not the field. */
    private String describe(ProblemException.Fault fault) {
        String key = fault.field().replaceAll("^.*\\.|\\[\\d+]", "");
        String networkOption = allow.isEmpty() ? (privateNetwork ? "--private" : "--public") : "--allow";
        String option = key.equals("mode") ? networkOption : OPTIONS.get(key);
        return option == null ? FailureHandler.describe(fault) : option + ": " + fault.message();
    }
}
