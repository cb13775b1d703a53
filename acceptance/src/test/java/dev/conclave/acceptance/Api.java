package dev.conclave.acceptance;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.kit.text.Json;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import tools.jackson.databind.JsonNode;

/** The REST API as any program sees it, without the project's own client. */
record Api(URI base, String token) {
    private static final HttpClient HTTP = HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .proxy(HttpClient.Builder.NO_PROXY)
            .build();

    HttpResponse<String> send(String method, String path, String body) {
        HttpRequest request = HttpRequest.newBuilder(base.resolve("/api/v1" + path))
                .header("Authorization", "Bearer " + token)
                .method(method, HttpRequest.BodyPublishers.ofString(body))
                .build();
        return HTTP.sendAsync(request, HttpResponse.BodyHandlers.ofString())
                .orTimeout(170, TimeUnit.SECONDS)
                .join();
    }

    String text(String path) {
        return expect(200, send("GET", path, ""));
    }

    JsonNode get(String path) {
        return Json.MAPPER.readTree(text(path));
    }

    /** Returns the id of the run. */
    String submit(String runFile) {
        return Json.MAPPER
                .readTree(expect(202, send("POST", "/runs", runFile)))
                .path("id")
                .asString();
    }

    /** The ended run, once the audit trail has its end too. */
    JsonNode await(String id) {
        JsonNode run = get("/runs/" + id + "?wait=150");
        assertThat(run.has("finished_at")).as("the run has ended: %s", run).isTrue();
        awaitEvent(id, "type=run.finished");
        return run;
    }

    JsonNode run(String runFile) {
        return await(submit(runFile));
    }

    /** The answer of a run that must succeed. */
    String answer(String runFile) {
        JsonNode run = run(runFile);
        assertThat(run.path("status").asString()).as("%s", run).isEqualTo("succeeded");
        return run.at("/result/final_answer").asString();
    }

    /** Every audit row of the run that passes the filter. */
    List<JsonNode> events(String runId, String filter) {
        var rows = new ArrayList<JsonNode>();
        String query = "/audit/events?limit=1000&run_id=" + runId + (filter.isEmpty() ? "" : "&" + filter);
        JsonNode page = get(query);
        page.path("events").forEach(rows::add);
        while (page.hasNonNull("next_cursor")) {
            page = get(query + "&cursor="
                    + URLEncoder.encode(page.path("next_cursor").asString(), UTF_8));
            page.path("events").forEach(rows::add);
        }
        return rows;
    }

    JsonNode awaitEvent(String runId, String filter) {
        return Waiting.patiently()
                .until(() -> events(runId, filter), rows -> !rows.isEmpty())
                .getFirst();
    }

    /** The attempts whose sandboxes the managers still hold. */
    List<JsonNode> liveAttempts() {
        return get("/status")
                .path("managers")
                .valueStream()
                .flatMap(manager -> manager.path("attempts").valueStream())
                .toList();
    }

    static List<String> texts(Iterable<JsonNode> nodes, String pointer) {
        var texts = new ArrayList<String>();
        nodes.forEach(node -> texts.add(node.at(pointer).asString("")));
        return texts;
    }

    private static String expect(int status, HttpResponse<String> response) {
        assertThat(response.statusCode())
                .as("%s: %s", response.request(), response.body())
                .isEqualTo(status);
        return response.body();
    }
}
