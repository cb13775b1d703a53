package dev.conclave.runapi.rest;

import dev.conclave.kit.config.Limits;
import dev.conclave.kit.service.Platform;
import dev.conclave.kit.text.Json;
import dev.conclave.kit.tokens.Tokens;
import dev.conclave.runapi.access.Caller;
import dev.conclave.runapi.agents.NameRule;
import dev.conclave.runapi.http.JsonResponses;
import dev.conclave.runapi.http.QueryReader;
import dev.conclave.runapi.http.RunLookup;
import dev.conclave.runapi.intake.RunIntake;
import dev.conclave.runapi.intake.Submitter;
import dev.conclave.runapi.runfile.RunFile;
import dev.conclave.scheduler.RunService;
import dev.conclave.scheduler.cluster.ClusterView;
import dev.conclave.scheduler.cluster.UnavailableException;
import dev.conclave.scheduler.store.RunFilter;
import dev.conclave.scheduler.store.StoredRun;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;
import tools.jackson.databind.node.ObjectNode;

/** Submits, shows and lists runs. */
@RestController
@RequestMapping("/api/v1/runs")
final class RunRoutes {
    private static final int MAX_WAIT_SECONDS = 24 * 3600;
    private static final int ID_LENGTH = 12;

    private final Limits limits;
    private final ClusterView cluster;
    private final RunIntake intake;
    private final RunService runs;
    private final RunLookup known;
    private final RunObjectWriter objects;

    RunRoutes(
            Platform platform,
            ClusterView cluster,
            RunIntake intake,
            RunService runs,
            RunLookup known,
            RunObjectWriter objects) {
        this.limits = platform.limits();
        this.cluster = cluster;
        this.intake = intake;
        this.runs = runs;
        this.known = known;
        this.objects = objects;
    }

    @PostMapping
    ResponseEntity<byte[]> submit(HttpServletRequest request, Caller caller) throws IOException {
        RunFile file = RunFile.parse(request.getInputStream().readNBytes(limits.requestBytes() + 1), limits);
        if (!cluster.brokerAnswers()) {
            throw new UnavailableException("The broker does not answer. Try again once it is back.");
        }
        String id = file.id().orElseGet(() -> Tokens.random().substring(0, ID_LENGTH));
        intake.accept(id, file, Submitter.of(caller));
        return JsonResponses.json(
                ResponseEntity.accepted().location(URI.create("/api/v1/runs/" + id)), objects.whole(known.get(id)));
    }

    @GetMapping("/{id}")
    ResponseEntity<byte[]> get(@PathVariable String id, HttpServletRequest request) throws InterruptedException {
        int seconds = QueryReader.read(
                request, query -> query.get("wait").integer(0, MAX_WAIT_SECONDS).orElse(0));
        if (seconds > 0 && NameRule.isValid(id)) {
            runs.awaitEnd(id, Duration.ofSeconds(seconds));
        }
        return JsonResponses.ok(objects.whole(known.get(id)));
    }

    @GetMapping
    ResponseEntity<byte[]> list(HttpServletRequest request, Caller caller) {
        RunFilter query = QueryReader.read(request, given -> QueryReader.runQuery(given, caller));
        // One more of each than is shown tells whether there is more.
        List<StoredRun> found = runs.list(query.withLimit(query.limit() + 1), RunObjectWriter.BRIEF_CHARACTERS + 1);
        ObjectNode page = Json.MAPPER.createObjectNode();
        page.putArray("runs")
                .addAll(found.stream().limit(query.limit()).map(objects::brief).toList());
        page.put(
                "next_cursor",
                found.size() > query.limit()
                        ? Long.toString(found.get(query.limit() - 1).seq())
                        : null);
        return JsonResponses.ok(page);
    }
}
