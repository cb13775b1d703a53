package dev.conclave.audit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.conclave.audit.proof.VerifyingKey;
import dev.conclave.audit.rows.RowJson;
import dev.conclave.audit.store.EventWriter;
import dev.conclave.kit.config.DatabaseSettings;
import dev.conclave.kit.config.Home;
import dev.conclave.kit.database.Database;
import dev.conclave.kit.service.Platform;
import dev.conclave.schemas.Event;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandler;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.jdbc.core.simple.JdbcClient;
import tools.jackson.databind.JsonNode;

/** One instance of the service, and a client of it. */
record RunningAudit(Platform platform, ConfigurableApplicationContext context) implements AutoCloseable {
    static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    static RunningAudit start(Platform platform) {
        return new RunningAudit(platform, AuditApplication.SERVICE.start(platform));
    }

    /** The platform of another node, with that home and database. */
    static Platform node(Platform first, String name, Home home, DatabaseSettings database) {
        return new Platform(
                first.configuration(),
                home,
                name,
                first.environment(),
                first.server(),
                first.serviceToken(),
                first.kafka(),
                () -> database,
                first.embeddedPorts(),
                first.blobFolder(),
                first.sockets(),
                first.limits(),
                first.clock());
    }

    String url() {
        return "http://127.0.0.1:" + context.getEnvironment().getProperty("local.server.port");
    }

    JdbcClient jdbc() {
        return context.getBean(Database.class).jdbc();
    }

    /** Stores the events without the way through Kafka. */
    void store(Event... events) {
        context.getBean(EventWriter.class).append(List.of(events));
    }

    <T> HttpResponse<T> send(String path, BodyHandler<T> body, String... headers) {
        HttpRequest.Builder request = HttpRequest.newBuilder(URI.create(url() + "/api/v1" + path))
                .header("Authorization", "Bearer " + platform.serviceToken());
        if (headers.length > 0) {
            request.headers(headers);
        }
        return HTTP.sendAsync(request.build(), body).join();
    }

    HttpResponse<String> post(String path, String body) {
        HttpRequest request = HttpRequest.newBuilder(URI.create(url() + path))
                .header("Authorization", "Bearer " + platform.serviceToken())
                .POST(HttpRequest.BodyPublishers.ofString(body))
                .build();
        return HTTP.sendAsync(request, BodyHandlers.ofString()).join();
    }

    Path bundleOf(String run, Path file) {
        return send("/audit/export?format=bundle&run_id=" + run, BodyHandlers.ofFile(file))
                .body();
    }

    HttpResponse<String> get(String path, String... headers) {
        return send(path, BodyHandlers.ofString(), headers);
    }

    JsonNode json(String path) {
        HttpResponse<String> response = get(path);
        assertThat(response.statusCode()).as(response.body()).isEqualTo(200);
        return RowJson.parse(response.body());
    }

    /** The rows of all pages. */
    List<JsonNode> rows(String query) {
        var rows = new ArrayList<JsonNode>();
        String cursor = "";
        while (true) {
            JsonNode page = json("/audit/events?" + query + cursor);
            page.get("events").forEach(rows::add);
            if (page.get("next_cursor").isNull()) {
                return rows;
            }
            cursor = "&cursor=" + page.get("next_cursor").asString();
        }
    }

    List<String> ids(String query) {
        return rows(query).stream().map(row -> row.get("id").asString()).toList();
    }

    VerifyingKey key() {
        return VerifyingKey.parse(json("/audit/key").get("public_key").asString());
    }

    /** The kind and the place of the first problem that verification finds. */
    String firstProblem(String query) {
        JsonNode verdict = json("/audit/verify" + query);
        assertThat(verdict.get("ok").asBoolean()).isFalse();
        return Stream.of("kind", "run_id", "seq", "checkpoint", "blob")
                .flatMap(field -> verdict.at("/problems/0").optional(field).stream())
                .map(JsonNode::asString)
                .collect(Collectors.joining(" "));
    }

    void awaitRows(String run, int count) {
        await().atMost(Duration.ofMinutes(1))
                .ignoreExceptions()
                .until(() -> rows("limit=1000&run_id=" + run).size() >= count);
    }

    /** The lines of the live stream that carry something. Returns once the reply has begun. */
    Iterator<String> follow(String run, String... headers) {
        return send("/runs/" + run + "/events", BodyHandlers.ofLines(), headers)
                .body()
                .filter(line -> !line.isEmpty() && !line.startsWith(":"))
                .iterator();
    }

    @Override
    public void close() {
        context.close();
    }
}
