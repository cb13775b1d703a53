package dev.conclave.runapi;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.URI;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import org.springframework.context.ConfigurableApplicationContext;
import tools.jackson.databind.JsonNode;

/** Someone with a token, at one instance of the service. */
record Holder(Stage stage, URI server, String token) {
    static Holder of(Stage stage, String token) {
        return new Holder(stage, stage.server().url(), token);
    }

    static Holder admin(Stage stage) {
        return of(stage, stage.platform.platform().home().adminToken());
    }

    /** Makes a token from the keys, and gives its holder. */
    Holder create(String keys) {
        HttpResponse<String> made = post("/tokens", "{" + keys + "}");
        assertThat(made.statusCode()).as(made.body()).isEqualTo(201);
        return new Holder(stage, server, Stage.json(made).path("token").asString());
    }

    Holder at(ConfigurableApplicationContext instance) {
        return new Holder(stage, instance.getBean(ServerState.class).url(), token);
    }

    HttpRequest.Builder request(String path) {
        return HttpRequest.newBuilder(URI.create(server + path)).header("Authorization", "Bearer " + token);
    }

    HttpResponse<String> get(String path) {
        return stage.send(request("/api/v1" + path));
    }

    JsonNode json(String path) {
        HttpResponse<String> response = get(path);
        assertThat(response.statusCode()).as(response.body()).isEqualTo(200);
        return Stage.json(response);
    }

    HttpResponse<String> post(String path, String body) {
        return stage.send(request("/api/v1" + path).POST(HttpRequest.BodyPublishers.ofString(body)));
    }

    /** A run of one agent named {@code a}, with any further keys. */
    HttpResponse<String> submit(String id, String... keys) {
        return post(
                "/runs",
                "{id: " + id + ", task: Count, agents: [{name: a, model: m}], " + String.join(", ", keys) + "}");
    }

    static void assertRefused(HttpResponse<String> response, int status, String text) {
        assertThat(response.statusCode()).as(response.body()).isEqualTo(status);
        assertThat(response.headers().firstValue("Content-Type")).hasValue("application/problem+json");
        assertThat(Stage.json(response).path("detail").asString()).contains(text);
    }
}
