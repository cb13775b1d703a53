package dev.conclave.standalone.mcp;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.conclave.cli.connection.Locations;
import dev.conclave.cli.connection.ServerConnection;
import dev.conclave.cli.process.CommandFailure;
import dev.conclave.cli.run.RunChanges;
import dev.conclave.client.Agent;
import dev.conclave.client.ConclaveClient;
import dev.conclave.client.JsonObject;
import dev.conclave.client.Result;
import dev.conclave.client.Run;
import dev.conclave.kit.text.Texts;
import dev.conclave.protocol.Status;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** What each tool does. None waits for longer than {@link #PATIENCE}, since many clients give up after a minute. */
final class RunTools {
    private static final Duration PATIENCE = Duration.ofSeconds(45);
    private static final Duration REPORT_EVERY = Duration.ofSeconds(3);
    private static final int USUAL_WAIT_SECONDS = 30;

    /** Clients cut a result at about 25,000 tokens. */
    private static final int PART_CHARACTERS = 50_000;

    private static final int TEXT_CHARACTERS = 10_000;

    private final Locations locations;
    private final RunStarter starter;
    private final Map<String, RunStarter.Submission> unsent = new ConcurrentHashMap<>();

    RunTools(Locations locations, RunStarter starter) {
        this.locations = locations;
        this.starter = starter;
    }

    /** Gives the texts of the result. */
    List<String> call(String tool, JsonObject arguments, Consumer<String> progress) throws IOException {
        String id = arguments.text("run_id").orElse("");
        String agent = arguments.text("agent").orElse(null);
        return switch (tool) {
            case "start_run" -> List.of(start(starter.onCheckout(arguments), progress));
            case "follow_up" -> List.of(start(starter.followingUp(arguments), progress));
            case "get_run" -> {
                long seconds = Math.min(
                        PATIENCE.toSeconds(), arguments.whole("wait_seconds").orElse((long) USUAL_WAIT_SECONDS));
                yield List.of(follow(id, Duration.ofSeconds(seconds), Duration.ofSeconds(seconds), progress));
            }
            case "get_diff" -> diff(id, agent, arguments.integer("offset").orElse(0));
            case "tell" -> {
                List<String> agents = ask(client ->
                        client.steering(id).tell(agent, arguments.text("text").orElse("")));
                yield List.of("Sent to " + String.join(", ", agents) + ".");
            }
            case "cancel_run" ->
                List.of(describe(ask(client -> client.cancel(id))).toString());
            default -> throw new IllegalArgumentException("There is no tool " + tool + ".");
        };
    }

    private String start(RunStarter.Submission submission, Consumer<String> progress) {
        unsent.put(submission.id(), submission);
        return follow(submission.id(), PATIENCE, Duration.ZERO, progress);
    }

    private String follow(String id, Duration forSending, Duration forEnd, Consumer<String> progress) {
        long start = System.nanoTime();
        RunStarter.Submission submission = unsent.get(id);
        List<String> warnings = List.of();
        if (submission != null) {
            while (!submission.sent().isDone() && System.nanoTime() - start < forSending.toNanos()) {
                progress.accept("Sending the task");
                var _ = submission
                        .sent()
                        .handle((_, _) -> true)
                        .completeOnTimeout(false, REPORT_EVERY.toSeconds(), TimeUnit.SECONDS)
                        .join();
            }
            if (!submission.sent().isDone()) {
                return JsonObject.empty()
                        .with("run_id", id)
                        .with("status", "sending")
                        .with("next", "Call get_run.")
                        .toString();
            }
            unsent.remove(id);
            warnings = warningsOf(submission);
        }
        Run run = ask(client -> client.run(id));
        while (!run.hasEnded() && System.nanoTime() - start < forEnd.toNanos()) {
            long ended = run.allAgents().stream()
                    .filter(one -> Status.OF_ENDED_AGENTS.contains(one.status()))
                    .count();
            progress.accept(run.status() + ": " + ended + " of "
                    + run.allAgents().size() + " done, $" + run.costUsd().toPlainString());
            run = ask(client -> client.run(id, REPORT_EVERY));
        }
        return describe(run)
                .withOptional("warnings", warnings.isEmpty() ? null : warnings)
                .toString();
    }

    private static List<String> warningsOf(RunStarter.Submission submission) {
        try {
            return submission.sent().join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof CommandFailure failure ? failure : e;
        }
    }

    private List<String> diff(String id, @Nullable String agent, int offset) throws IOException {
        var connection = new ServerConnection(locations);
        Run run = connection.first(client -> client.run(id));
        var bytes = new ByteArrayOutputStream();
        RunChanges.write(connection.client(), run, agent, bytes);
        String patch = bytes.toString(UTF_8);
        String rest = patch.substring(Math.min(offset, patch.length()));
        if (rest.length() <= PART_CHARACTERS) {
            return List.of(rest.isEmpty() ? "There are no changes from there on." : rest);
        }
        int lineEnd = rest.lastIndexOf('\n', PART_CHARACTERS) + 1;
        String part = lineEnd > 0 ? rest.substring(0, lineEnd) : Texts.head(rest, PART_CHARACTERS);
        return List.of(part, "It goes on at offset " + (offset + part.length()) + " of " + patch.length() + ".");
    }

    private static JsonObject describe(Run run) {
        Optional<Result> result = Optional.ofNullable(run.result());
        boolean hasPatch = run.agents().stream().anyMatch(agent -> agent.patch().isPresent());
        String next = hasPatch
                ? "Read the changes with get_diff. 'conclave apply " + run.id()
                        + "' puts the winner's into the checkout."
                : null;
        return JsonObject.empty()
                .with("run_id", run.id())
                .with("status", run.status())
                .with("cost_usd", run.costUsd())
                .withOptional("winner", result.map(Result::winner).orElse(null))
                .withOptional(
                        "answer",
                        result.map(Result::finalAnswer).map(RunTools::shortened).orElse(null))
                .withOptional(
                        "summary",
                        result.map(Result::summary).map(RunTools::shortened).orElse(null))
                .with(
                        "agents",
                        run.agents().stream().map(agent -> describe(agent, run)).toList())
                .with("denied_hosts", run.deniedHosts())
                .withOptional("next", run.hasEnded() ? next : "Call get_run.");
    }

    private static JsonObject describe(Agent agent, Run run) {
        Optional<String> standing = Optional.ofNullable(run.result()).stream()
                .flatMap(result -> result.standings().stream())
                .filter(one -> one.agent().equals(agent.name()))
                .map(Result.Standing::reason)
                .findFirst();
        Optional<String> failure = Optional.ofNullable(agent.failure()).map(Agent.Failure::message);
        return JsonObject.empty()
                .with("name", agent.name())
                .with("status", agent.status())
                .withOptional(
                        "why",
                        failure.or(() -> standing)
                                .map(text -> Texts.shorten(text, 500))
                                .orElse(null));
    }

    private static String shortened(String text) {
        return Texts.shorten(text, TEXT_CHARACTERS);
    }

    /** A local server may have exited since the last call, so each finds it anew. */
    private <T> T ask(Function<ConclaveClient, T> request) {
        return new ServerConnection(locations).first(request);
    }
}
