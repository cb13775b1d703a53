package dev.conclave.runapi.rest;

import dev.conclave.kit.config.Limits;
import dev.conclave.kit.document.Document;
import dev.conclave.kit.service.Platform;
import dev.conclave.kit.tokens.Tokens;
import dev.conclave.runapi.access.Caller;
import dev.conclave.runapi.agents.NameRule;
import dev.conclave.runapi.http.BodyReader;
import dev.conclave.runapi.http.JsonResponses;
import dev.conclave.runapi.http.QueryReader;
import dev.conclave.runapi.http.RunLookup;
import dev.conclave.runapi.intake.RunIntake;
import dev.conclave.runapi.intake.Submitter;
import dev.conclave.runapi.lineage.RunOrder;
import dev.conclave.runapi.lineage.RunOrders;
import dev.conclave.runapi.runfile.RunFile;
import dev.conclave.scheduler.RunService;
import dev.conclave.scheduler.cluster.ClusterView;
import dev.conclave.scheduler.cluster.UnavailableException;
import dev.conclave.scheduler.store.RunFilter;
import dev.conclave.scheduler.store.StoredRun;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;
import tools.jackson.core.JsonGenerator;

/** Starts, shows and lists runs. */
@RestController
@RequestMapping("/api/v1/runs")
final class RunRoutes {
    private static final int MAX_WAIT_SECONDS = 24 * 3600;
    private static final int ID_LENGTH = 12;

    /** How many runs of a page are in memory at once. A run of many agents, or with much metadata, takes a megabyte. */
    private static final int RUNS_AT_ONCE = 25;

    private final Limits limits;
    private final ClusterView cluster;
    private final RunIntake intake;
    private final RunOrders orders;
    private final RunService runs;
    private final RunLookup known;
    private final RunObjectWriter objects;

    RunRoutes(
            Platform platform,
            ClusterView cluster,
            RunIntake intake,
            RunOrders orders,
            RunService runs,
            RunLookup known,
            RunObjectWriter objects) {
        this.limits = platform.limits();
        this.cluster = cluster;
        this.intake = intake;
        this.orders = orders;
        this.runs = runs;
        this.known = known;
        this.objects = objects;
    }

    @PostMapping
    void submit(HttpServletRequest request, Caller caller, HttpServletResponse response) throws IOException {
        RunFile file = RunFile.parse(request.getInputStream().readNBytes(limits.requestBytes() + 1), limits);
        start(
                file.id().or(() -> idOfKey(request, caller)),
                id -> intake.accept(id, file, Submitter.of(caller)),
                response);
    }

    @PostMapping("/{id}/retry")
    void retry(@PathVariable String id, HttpServletRequest request, Caller caller, HttpServletResponse response)
            throws IOException {
        Document body = BodyReader.read(request);
        List<String> agents = body.read(keys -> {
            Stream.of("id", "max_cost_usd", "timeout_seconds").forEach(keys::get);
            return keys.get("agents").texts();
        });
        rerun(
                id + "/retry",
                body,
                () -> orders.retry(id, agents, body.without("id", "agents"), caller),
                request,
                caller,
                response);
    }

    @PostMapping("/{id}/recheck")
    void recheck(@PathVariable String id, HttpServletRequest request, Caller caller, HttpServletResponse response)
            throws IOException {
        Document body = BodyReader.read(request);
        var _ = body.read(keys -> Stream.of("id", "check", "protect", "report", "retries")
                .map(keys::get)
                .toList());
        rerun(id + "/recheck", body, () -> orders.recheck(id, body.without("id"), caller), request, caller, response);
    }

    private void rerun(
            String what,
            Document body,
            Supplier<RunOrder> order,
            HttpServletRequest request,
            Caller caller,
            HttpServletResponse response)
            throws IOException {
        Optional<String> ownId =
                body.only("id"::equals).read(keys -> keys.get("id").parse(NameRule::check));
        String content = Tokens.sha256(what + body.without("id").toText());
        start(
                ownId.or(() -> idOfKey(request, caller)),
                id -> intake.accept(id, content, order, Submitter.of(caller)),
                response);
    }

    /** A request that is sent again under the same key gets the same id, and so the run that the first one started. */
    private static Optional<String> idOfKey(HttpServletRequest request, Caller caller) {
        return Optional.ofNullable(request.getHeader("Idempotency-Key"))
                .filter(key -> !key.isBlank())
                .map(key -> Tokens.sha256(caller.id() + "\0" + key).substring(0, ID_LENGTH));
    }

    private void start(Optional<String> ownId, Consumer<String> accept, HttpServletResponse response)
            throws IOException {
        if (!cluster.brokerAnswers()) {
            throw new UnavailableException("The broker does not answer. Try again once it is back.");
        }
        String id = ownId.orElseGet(() -> Tokens.random().substring(0, ID_LENGTH));
        accept.accept(id);
        response.setHeader(HttpHeaders.LOCATION, "/api/v1/runs/" + id);
        objects.send(known.get(id), HttpStatus.ACCEPTED, response);
    }

    @GetMapping("/{id}")
    void get(@PathVariable String id, HttpServletRequest request, HttpServletResponse response)
            throws IOException, InterruptedException {
        int seconds = QueryReader.read(
                request, query -> query.get("wait").integer(0, MAX_WAIT_SECONDS).orElse(0));
        if (seconds > 0 && NameRule.isValid(id)) {
            runs.awaitEnd(id, Duration.ofSeconds(seconds));
        }
        objects.send(known.get(id), HttpStatus.OK, response);
    }

    @GetMapping
    void list(HttpServletRequest request, Caller caller, HttpServletResponse response) throws IOException {
        RunFilter query = QueryReader.read(request, given -> QueryReader.runQuery(given, caller));
        JsonResponses.stream(response, HttpStatus.OK, out -> {
            out.writeStartObject().writeArrayPropertyStart("runs");
            Optional<Long> cursor = writePage(query, out);
            out.writeEndArray()
                    .writeStringProperty(
                            "next_cursor", cursor.map(Object::toString).orElse(null))
                    .writeEndObject();
        });
    }

    /** Returns where the next page starts, if there is one. */
    private Optional<Long> writePage(RunFilter query, JsonGenerator out) {
        Long before = query.beforeSeq();
        for (int left = query.limit(); left > 0; left -= RUNS_AT_ONCE) {
            int shown = Math.min(left, RUNS_AT_ONCE);
            // One more of each than is shown tells whether there is more.
            List<StoredRun> found = runs.list(query.slice(before, shown + 1), RunObjectWriter.BRIEF_CHARACTERS + 1);
            found.stream().limit(shown).map(objects::brief).forEach(out::writeTree);
            if (found.size() <= shown) {
                return Optional.empty();
            }
            before = found.get(shown - 1).seq();
        }
        return Optional.ofNullable(before);
    }
}
