package dev.conclave.standalone.mcp;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.conclave.cli.Cli;
import dev.conclave.cli.connection.Locations;
import dev.conclave.cli.process.CommandFailure;
import dev.conclave.cli.process.ProcessEnvironment;
import dev.conclave.client.JsonObject;
import dev.conclave.kit.tokens.Tokens;
import java.io.ByteArrayInputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.io.Writer;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Starts runs by the command {@code conclave run}, so that a tool sends just what that would. */
final class RunStarter {
    private static final int ID_LENGTH = 12;

    private final Locations locations;
    private final Path checkout;
    private final @Nullable BigDecimal mostUsd;

    RunStarter(Locations locations, Path checkout, @Nullable BigDecimal mostUsd) {
        this.locations = locations;
        this.checkout = checkout;
        this.mostUsd = mostUsd;
    }

    /**
     * A run on its way. A large checkout, or a server that must start first, can take longer than a client waits.
     *
     * @param sent gives the command's warnings, or fails with its message
     */
    record Submission(String id, CompletableFuture<List<String>> sent) {}

    Submission onCheckout(JsonObject arguments) {
        var options = new ArrayList<>(List.of("--repo=" + checkout.toAbsolutePath()));
        List<String> panel = arguments.texts("panel");
        panel.forEach(agent -> options.add("--agent=" + agent));
        arguments.texts("allow").forEach(host -> options.add("--allow=" + host));
        arguments.text("setup").ifPresent(command -> options.add("--setup=" + command));
        arguments.text("directory").ifPresent(folder -> options.add("--dir=" + folder));
        arguments.text("profile").ifPresent(name -> options.add("--profile=" + name));
        if (panel.isEmpty() && arguments.integer("agents").isEmpty()) {
            options.add("--agents=3");
        }
        return submit(arguments, options);
    }

    Submission followingUp(JsonObject arguments) {
        String from = arguments.text("run_id").orElse("")
                + arguments.text("agent").map(agent -> ":" + agent).orElse("");
        return submit(arguments, new ArrayList<>(List.of("--from=" + from)));
    }

    private Submission submit(JsonObject arguments, List<String> options) {
        BigDecimal budget = arguments
                .decimal("max_cost_usd")
                .orElseThrow(() -> new IllegalArgumentException("Each run needs max_cost_usd."));
        if (mostUsd != null && budget.compareTo(mostUsd) > 0) {
            throw new IllegalArgumentException(
                    "The user allows at most $" + mostUsd.toPlainString() + " for one run. Ask for less.");
        }
        arguments.integer("agents").ifPresent(count -> options.add("--agents=" + count));
        arguments.text("check").ifPresent(command -> options.add("--check=" + command));
        locations.namedConfigFile().ifPresent(file -> options.add("--config=" + file));
        options.addAll(0, List.of("run", "-", "--detach", "--json"));
        String id = Tokens.random().substring(0, ID_LENGTH);
        JsonObject file = JsonObject.empty()
                .with("id", id)
                .with("task", arguments.text("task").orElse(""))
                .with("max_cost_usd", budget);
        return new Submission(
                id,
                CompletableFuture.supplyAsync(
                        () -> run(options, file), work -> Thread.ofPlatform().start(work)));
    }

    private List<String> run(List<String> words, JsonObject file) {
        ProcessEnvironment own = locations.process();
        var errors = new StringWriter();
        var process = new ProcessEnvironment(
                own.environment(),
                new ByteArrayInputStream(file.toString().getBytes(UTF_8)),
                new PrintWriter(Writer.nullWriter()),
                new PrintWriter(errors),
                false,
                false,
                own.launcher(),
                own.clock());
        int status = Cli.execute(process, words.toArray(String[]::new));
        if (status != 0) {
            throw new CommandFailure(status, errors.toString().strip());
        }
        return errors.toString()
                .lines()
                .filter(line -> line.startsWith("Warning"))
                .toList();
    }
}
