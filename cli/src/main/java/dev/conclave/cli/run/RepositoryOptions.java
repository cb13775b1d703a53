package dev.conclave.cli.run;

import dev.conclave.cli.process.CommandFailure;
import dev.conclave.cli.runfile.RunFileDraft;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that name a repository, prepare it, and check the agents' changes. */
final class RepositoryOptions {
    @Option(
            names = "--repo",
            paramLabel = "PATH|NAME",
            order = 21,
            description = "The repository: a checkout, such as '.', or a hosted OWNER/NAME.")
    @Nullable
    String repository;

    @Option(
            names = "--dir",
            paramLabel = "FOLDER",
            order = 22,
            description = "Where in it commands run and agents start. Default: its root.")
    @Nullable
    String directory;

    @Option(
            names = "--include",
            paramLabel = "GLOB",
            order = 23,
            description = "Send these files though git ignores them. Repeatable.")
    List<String> include = new ArrayList<>();

    @Option(names = "--exclude", paramLabel = "GLOB", order = 24, description = "Do not send these files. Repeatable.")
    List<String> exclude = new ArrayList<>();

    @Option(
            names = "--setup",
            paramLabel = "CMD",
            order = 25,
            description = "A shell command that runs once. Each agent gets what it leaves.")
    @Nullable
    String setup;

    @Option(
            names = "--cache-key",
            paramLabel = "GLOB",
            order = 26,
            description = "Reuse an earlier setup while these files are the same. Repeatable.")
    List<String> cacheKeys = new ArrayList<>();

    @Option(
            names = "--start",
            paramLabel = "CMD",
            order = 27,
            description = "A shell command that starts services in every sandbox, such as a database.")
    @Nullable
    String start;

    @Option(
            names = "--check",
            paramLabel = "CMD",
            order = 28,
            description = "A shell command that judges each agent's changes. The best that pass it win.")
    @Nullable
    String check;

    @Option(
            names = "--protect",
            paramLabel = "GLOB",
            order = 29,
            description = "Paths to put back before the check. Repeatable. Default: the usual test paths.")
    List<String> protect = new ArrayList<>();

    @Option(
            names = "--report",
            paramLabel = "GLOB",
            order = 30,
            description = "The JUnit XML files that the check leaves, so that results name tests.")
    @Nullable
    String report;

    @Option(
            names = "--retries",
            paramLabel = "N",
            order = 31,
            description = "Further tries of a failed check, for flaky tests. Default: 0.")
    @Nullable
    Integer retries;

    void applyTo(RunFileDraft draft) {
        if (repository != null) {
            String key = isHosted(repository) ? "name" : "path";
            List.of("name", "path", "bundle").forEach(source -> draft.remove("repository." + source));
            draft.override("--repo", "repository." + key, repository);
        }
        overrideBeside(draft, "repository", "--repo", "--dir", "repository.directory", directory);
        overrideBeside(draft, "repository", "--repo", "--include", "repository.include", include);
        overrideBeside(draft, "repository", "--repo", "--exclude", "repository.exclude", exclude);
        draft.override("--setup", "setup", shell("--setup", setup));
        overrideBeside(draft, "setup", "--setup", "--cache-key", "setup_cache", cacheKeys);
        draft.override("--start", "start", shell("--start", start));
        if (check != null) {
            if (!draft.has("repository") && !draft.has("files") && !draft.has("from")) {
                throw new CommandFailure(
                        CommandFailure.INVALID, "--check judges changes to a repository. Name one, as with: --repo .");
            }
            draft.override("--check", "synthesis.strategy", "verified");
            draft.override("--check", "synthesis.check", shell("--check", check));
        }
        overrideBeside(draft, "synthesis.check", "--check", "--protect", "synthesis.protect", protect);
        overrideBeside(draft, "synthesis.check", "--check", "--report", "synthesis.report", report);
        overrideBeside(draft, "synthesis.check", "--check", "--retries", "synthesis.retries", retries);
    }

    /** For an option that means something only where another, or that one's key, is given. */
    private static void overrideBeside(
            RunFileDraft draft,
            String neededField,
            String neededOption,
            String option,
            String field,
            @Nullable Object value) {
        if (value != null && !value.equals(List.of()) && !draft.has(neededField) && !draft.has("from")) {
            throw new CommandFailure(CommandFailure.INVALID, option + " has no effect without " + neededOption + ".");
        }
        draft.override(option, field, value);
    }

    /** A folder that exists is meant before a hosted repository of the same name. */
    private static boolean isHosted(String given) {
        if (given.isEmpty()) {
            throw new CommandFailure(
                    CommandFailure.INVALID, "--repo is empty. Name a checkout, such as '.', or a hosted OWNER/NAME.");
        }
        return (given.matches("\\w[\\w.-]*(/[\\w.-]+)+") || given.contains(":")) && !Files.exists(Path.of(given));
    }

    /** An empty check, as from a variable that is not set, would pass every patch. */
    static @Nullable List<String> shell(String option, @Nullable String script) {
        if (script != null && script.isBlank()) {
            throw new CommandFailure(CommandFailure.INVALID, option + " is empty. Give it a command.");
        }
        return script == null ? null : List.of("sh", "-c", script);
    }
}
