package dev.conclave.runapi.batches;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.conclave.kit.blobs.PlainJson;
import dev.conclave.kit.database.Database;
import dev.conclave.kit.document.Document;
import dev.conclave.kit.document.TextDecoder;
import dev.conclave.kit.document.Value;
import dev.conclave.kit.text.Json;
import dev.conclave.kit.text.Texts;
import dev.conclave.protocol.Status;
import dev.conclave.runapi.access.Caller;
import dev.conclave.runapi.agents.NameRule;
import dev.conclave.runapi.http.JsonResponses;
import dev.conclave.runapi.http.QueryReader;
import dev.conclave.runapi.profiles.PolicyKeys;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ResponseStatusException;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.databind.node.ObjectNode;

/** Starts, shows, cancels and resumes batches. To a runner, another's batch seems not to exist. */
@RestController
@RequestMapping("/api/v1/batches")
final class BatchRoutes {
    private static final int MAX_BODY_BYTES = 32 << 20;
    private static final int MAX_YAML_BYTES = 1 << 20;
    private static final int MAX_BODY_DEPTH = 64;
    private static final int DEFAULT_CONCURRENT = 4;
    private static final int MAX_CONCURRENT = 100;
    private static final int MAX_WAIT_SECONDS = 24 * 3600;
    private static final Duration POLL = Duration.ofMillis(250);
    private static final List<String> TASK_STATUSES =
            List.of(Batch.PENDING, Status.RUNNING, Status.SUCCEEDED, Status.FAILED, Status.CANCELLED);

    private record ShowQuery(int waitSeconds, boolean withRuns) {}

    private final Database database;
    private final BatchStore store;
    private final ScoreStore scores;
    private final BatchIntake intake;
    private final BatchLoop loop;

    BatchRoutes(Database database, BatchStore store, ScoreStore scores, BatchIntake intake, BatchLoop loop) {
        this.database = database;
        this.store = store;
        this.scores = scores;
        this.intake = intake;
        this.loop = loop;
    }

    @PostMapping
    ResponseEntity<byte[]> submit(HttpServletRequest request, Caller caller) throws IOException {
        String id = intake.accept(bodyOf(request).read(BatchRoutes::orderIn), caller);
        loop.wake();
        return JsonResponses.json(
                ResponseEntity.accepted().header(HttpHeaders.LOCATION, "/api/v1/batches/" + id),
                describe(known(id, caller), true));
    }

    @GetMapping
    ResponseEntity<byte[]> list(HttpServletRequest request, Caller caller) {
        int limit = QueryReader.read(
                request, query -> query.get("limit").integer(1, 200).orElse(50));
        ObjectNode reply = Json.MAPPER.createObjectNode();
        reply.putArray("batches")
                .addAll(store.latest(caller.isConfined() ? caller.id() : null, limit).stream()
                        .map(batch -> describe(batch, false))
                        .toList());
        return JsonResponses.ok(reply);
    }

    @GetMapping("/{batch}")
    ResponseEntity<byte[]> get(@PathVariable String batch, HttpServletRequest request, Caller caller)
            throws InterruptedException {
        ShowQuery query = QueryReader.read(
                request,
                given -> new ShowQuery(
                        given.get("wait").integer(0, MAX_WAIT_SECONDS).orElse(0),
                        given.get("runs").flag(true)));
        long deadline =
                System.nanoTime() + Duration.ofSeconds(query.waitSeconds()).toNanos();
        Batch found = known(batch, caller);
        while (!found.hasEnded() && deadline - System.nanoTime() > 0 && loop.isRunning()) {
            Thread.sleep(POLL);
            found = known(batch, caller);
        }
        return JsonResponses.ok(describe(found, query.withRuns()));
    }

    @GetMapping("/{batch}/report")
    ResponseEntity<byte[]> report(@PathVariable String batch, HttpServletRequest request, Caller caller) {
        boolean asCsv = QueryReader.read(request, query -> query.get("format").oneOf(List.of("json", "csv")))
                .equals(Optional.of("csv"));
        String id = known(batch, caller).id();
        var report = new BatchComparison(scores.totals(id));
        return asCsv
                ? ResponseEntity.ok()
                        .contentType(new MediaType("text", "csv", UTF_8))
                        .body(report.toCsv().getBytes(UTF_8))
                : JsonResponses.ok(withAdvice(id, report));
    }

    @PostMapping("/{batch}/cancel")
    ResponseEntity<byte[]> cancel(@PathVariable String batch, Caller caller) {
        store.cancel(known(batch, caller).id(), caller.id());
        loop.wake();
        return JsonResponses.ok(describe(known(batch, caller), true));
    }

    @PostMapping("/{batch}/resume")
    ResponseEntity<byte[]> resume(@PathVariable String batch, HttpServletRequest request, Caller caller)
            throws IOException {
        String id = known(batch, caller).id();
        Optional<BigDecimal> maxCostUsd = bodyOf(request).read(body -> PolicyKeys.costUsd(body.get("max_cost_usd")));
        database.transactions().executeWithoutResult(_ -> {
            if (!store.lock(id).hasEnded()) {
                throw new ResponseStatusException(
                        HttpStatus.CONFLICT, "The batch has not ended. Wait for it, or cancel it first.");
            }
            store.resume(id, maxCostUsd.orElse(null));
        });
        loop.wake();
        return JsonResponses.ok(describe(known(id, caller), true));
    }

    private ObjectNode withAdvice(String id, BatchComparison report) {
        List<String> agents = report.totals().stream()
                .filter(row -> row.scored() > 0 && !row.agent().equals(TaskScore.PANEL))
                .map(AgentTotals::agent)
                .limit(TierSearch.MAX_AGENTS)
                .toList();
        ObjectNode json = report.toJson();
        TierAdvice.of(store.template(id), scores.records(id, agents))
                .ifPresent(advice -> json.set("recommendation", advice));
        return json;
    }

    private static Document bodyOf(HttpServletRequest request) throws IOException {
        byte[] body = request.getInputStream().readNBytes(MAX_BODY_BYTES + 1);
        if (body.length > MAX_BODY_BYTES) {
            throw new ResponseStatusException(
                    HttpStatus.CONTENT_TOO_LARGE, "A batch may have 32 MiB. Split the file of tasks.");
        }
        String text = TextDecoder.decode(body, "body");
        if (body.length > MAX_YAML_BYTES && !isModestJsonObject(text)) {
            throw new ResponseStatusException(
                    HttpStatus.CONTENT_TOO_LARGE,
                    "A body of over 1 MiB must be one JSON object with at most a million tokens. Send the tasks as text.");
        }
        return Document.parse(text, "body", MAX_BODY_DEPTH);
    }

    private static boolean isModestJsonObject(String text) {
        try (JsonParser parser = BoundedParsers.JSON.createParser(text)) {
            return parser.nextToken() == JsonToken.START_OBJECT
                    && parser.skipChildren().nextToken() == null;
        } catch (JacksonException e) {
            return false;
        }
    }

    private static BatchIntake.Order orderIn(Value body) {
        Value tasks = body.get("tasks");
        String text = tasks.isList()
                ? String.join(
                        "\n",
                        tasks.list().stream()
                                .map(task -> task.json().toString())
                                .toList())
                : TextDecoder.decode(tasks.text().getBytes(UTF_8), "tasks");
        return new BatchIntake.Order(
                body.get("run_file").text(),
                text,
                PolicyKeys.costUsd(body.get("max_cost_usd")).orElse(null),
                body.get("max_concurrent").integer(1, MAX_CONCURRENT).orElse(DEFAULT_CONCURRENT));
    }

    private Batch known(String id, Caller caller) {
        return Optional.of(id)
                .filter(NameRule::isValid)
                .flatMap(store::find)
                .filter(batch -> caller.seesRunsOf(batch.owner().id()))
                .orElseThrow(() -> new ResponseStatusException(
                        HttpStatus.NOT_FOUND, "There is no batch '" + Texts.shorten(id, 80) + "'."));
    }

    private ObjectNode describe(Batch batch, boolean withRuns) {
        ObjectNode reply = Json.MAPPER
                .createObjectNode()
                .put("id", batch.id())
                .put("status", batch.status())
                .put("owner", batch.owner().id())
                .put("created_at", PlainJson.time(batch.createdAt()))
                .put("cost_usd", batch.spentUsd())
                .put("max_concurrent", batch.maxConcurrent());
        Optional.ofNullable(batch.maxCostUsd()).ifPresent(usd -> reply.put("max_cost_usd", usd));
        Optional.ofNullable(batch.reason()).ifPresent(reason -> reply.put("reason", reason));
        Optional.ofNullable(batch.cancelledBy()).ifPresent(actor -> reply.put("cancelled_by", actor));
        Optional.ofNullable(batch.finishedAt()).ifPresent(time -> reply.put("finished_at", PlainJson.time(time)));
        Map<String, Integer> counts = store.counts(batch.id());
        TASK_STATUSES.forEach(status -> reply.withObjectProperty("tasks").put(status, counts.getOrDefault(status, 0)));
        if (withRuns) {
            reply.putArray("runs")
                    .addAll(store.runs(batch.id()).stream()
                            .map(run -> reply.objectNode()
                                    .put("id", run.runId())
                                    .put("status", run.status())
                                    .put("task_id", run.task()))
                            .toList());
        }
        return reply;
    }
}
