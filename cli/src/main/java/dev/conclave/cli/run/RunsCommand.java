package dev.conclave.cli.run;

import dev.conclave.cli.connection.Locations;
import dev.conclave.cli.connection.ServerConnection;
import dev.conclave.cli.display.RunList;
import dev.conclave.cli.process.OptionTypes;
import dev.conclave.cli.process.ProcessEnvironment;
import dev.conclave.client.ConclaveClient;
import dev.conclave.client.JsonObject;
import dev.conclave.client.Page;
import dev.conclave.client.Run;
import dev.conclave.client.RunQuery;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "runs",
        description = "List runs, newest first.",
        abbreviateSynopsis = true,
        footerHeading = "%nExamples:%n",
        footer = {"  conclave runs", "  conclave runs --status failed --since 2h --metadata team=shop"})
public final class RunsCommand implements Runnable {
    private static final int PAGE = 100;

    @Mixin
    final Locations locations = new Locations();

    @Option(
            names = "--status",
            paramLabel = "STATUS",
            split = ",",
            description = "Only these: queued, running, paused, synthesizing, succeeded, failed, cancelled, rejected.")
    List<String> statuses = new ArrayList<>();

    @Option(names = "--since", paramLabel = "TIME", description = "Only from then on: 2h, 7d, a date or a time.")
    @Nullable
    String since;

    @Option(names = "--until", paramLabel = "TIME", description = "Only up to then.")
    @Nullable
    String until;

    @Option(names = "--started-by", paramLabel = "NAME", description = "Only this submitter's.")
    @Nullable
    String startedBy;

    @Option(names = "--repo", paramLabel = "OWNER/NAME", description = "Only those on this hosted repository.")
    @Nullable
    String repository;

    @Option(
            names = "--parent",
            paramLabel = "RUN",
            converter = OptionTypes.Name.class,
            description = "Only this run's follow-ups, retries and rechecks.")
    @Nullable
    String parent;

    @Option(names = "--metadata", paramLabel = "KEY=VALUE", description = "Only with this metadata. Repeatable.")
    Map<String, String> metadata = new LinkedHashMap<>();

    @Option(
            names = "--limit",
            paramLabel = "N",
            converter = OptionTypes.Count.class,
            description = "The most runs to list. Default: 20.")
    int limit = 20;

    @Option(names = "--json", description = "Print the list as JSON.")
    boolean json;

    @Override
    public void run() {
        ProcessEnvironment process = locations.process();
        Instant now = process.clock().instant();
        RunQuery query = query(now);
        Page<Run> found = new ServerConnection(locations).first(client -> upToLimit(client, query));
        if (json) {
            process.printJson(JsonObject.empty()
                    .with("runs", found.items().stream().map(Run::json).toList())
                    .with("next_cursor", found.nextCursor()));
            return;
        }
        process.print(RunList.lines(found.items(), now, process.outStyle()));
        if (found.items().isEmpty()) {
            process.note("No runs found.");
        } else if (found.nextCursor() != null) {
            process.note("These are the newest " + limit + ". For more, raise --limit.");
        }
    }

    private Page<Run> upToLimit(ConclaveClient client, RunQuery query) {
        var runs = new ArrayList<Run>();
        String cursor = null;
        do {
            RunQuery rest = cursor == null ? query : query.after(cursor);
            Page<Run> page = client.runs(rest.limit(Math.min(PAGE, limit - runs.size())));
            runs.addAll(page.items());
            cursor = page.nextCursor();
        } while (cursor != null && runs.size() < limit);
        return new Page<>(runs, cursor);
    }

    private RunQuery query(Instant now) {
        RunQuery query = statuses.isEmpty() ? RunQuery.all() : RunQuery.all().status(statuses);
        if (since != null) {
            query = query.since(OptionTypes.time("--since", since, now));
        }
        if (until != null) {
            query = query.until(OptionTypes.time("--until", until, now));
        }
        if (repository != null) {
            query = query.repository(repository);
        }
        if (parent != null) {
            query = query.parent(parent);
        }
        if (startedBy != null) {
            query = query.startedBy(startedBy);
        }
        for (Map.Entry<String, String> entry : metadata.entrySet()) {
            query = query.metadata(entry.getKey(), entry.getValue());
        }
        return query;
    }
}
