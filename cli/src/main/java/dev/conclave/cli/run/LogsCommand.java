package dev.conclave.cli.run;

import dev.conclave.cli.connection.Locations;
import dev.conclave.cli.connection.ServerConnection;
import dev.conclave.cli.display.EventTranscript;
import dev.conclave.cli.display.SafeText;
import dev.conclave.cli.process.CommandFailure;
import dev.conclave.cli.process.OptionTypes;
import dev.conclave.cli.process.ProcessEnvironment;
import dev.conclave.client.Agent;
import dev.conclave.client.Event;
import dev.conclave.client.EventStream;
import dev.conclave.client.Run;
import java.time.ZoneId;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "logs",
        description = "Print a run's transcript: all that was said, called and refused.",
        footerHeading = "%nExample:%n",
        footer = "  conclave logs nightly-42 --agent fixer-1 --follow")
public final class LogsCommand implements Runnable {
    @Mixin
    final Locations locations = new Locations();

    @Parameters(paramLabel = "RUN", converter = OptionTypes.Name.class, description = "The run's id.")
    String id = "";

    @Option(names = "--agent", paramLabel = "AGENT", description = "Only this agent's events.")
    @Nullable
    String agent;

    @Option(
            names = {"-f", "--follow"},
            description = "Go on until the run ends.")
    boolean follow;

    @Option(names = "--json", description = "Print each event as one line of JSON.")
    boolean json;

    @Override
    public void run() {
        ProcessEnvironment process = locations.process();
        var connection = new ServerConnection(locations);
        Run run = connection.first(client -> client.run(id));
        requireKnownAgent(run);
        var transcript = new EventTranscript(run, ZoneId.systemDefault(), process.outStyle());
        Predicate<Event> print = event -> {
            if (agent == null || agent.equals(event.agent())) {
                process.print(json ? List.of(SafeText.json(event.json().toString())) : transcript.lines(event));
            }
            return !process.out().checkError();
        };
        // The audit trail may lag a moment behind a run that has just ended; only the stream waits for its last event.
        if (follow || run.hasEnded()) {
            try (EventStream events = connection.client().events(id)) {
                printWhileRead(events::next, print);
            }
        } else {
            Iterator<Event> events = connection.client().auditEvents(filters()).iterator();
            printWhileRead(() -> events.hasNext() ? Optional.of(events.next()) : Optional.empty(), print);
        }
    }

    /** It stops early when the reader, such as {@code head}, has gone. */
    private static void printWhileRead(Supplier<Optional<Event>> events, Predicate<Event> print) {
        Optional<Event> event = events.get();
        while (event.isPresent() && print.test(event.get())) {
            event = events.get();
        }
    }

    private Map<String, String> filters() {
        var filters = new TreeMap<>(Map.of("run_id", id, "limit", "1000"));
        if (agent != null) {
            filters.put("agent", agent);
        }
        return filters;
    }

    private void requireKnownAgent(Run run) {
        List<String> names = run.allAgents().stream().map(Agent::name).toList();
        if (agent != null && !names.contains(agent)) {
            throw new CommandFailure(
                    CommandFailure.INVALID,
                    "Run " + id + " has no agent '" + agent + "'. Its agents: " + String.join(", ", names) + ".");
        }
    }
}
