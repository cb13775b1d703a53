package dev.conclave.runapi;

import static dev.conclave.runapi.Stage.json;
import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.kit.text.Json;
import dev.conclave.schemas.AvroSerde;
import dev.conclave.schemas.RunRequest;
import dev.conclave.schemas.Topics;
import java.net.URI;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import org.apache.avro.SchemaNormalization;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

/** What a caller with no token gets. */
@Tag("server")
class RegistryTest {
    private static Stage stage;
    private static String subject;

    @BeforeAll
    static void start() throws Exception {
        stage = new Stage("", Clock.systemUTC());
        stage.start();
        subject = Topics.RUN_REQUESTS.subject(stage.platform.platform().kafka().topicPrefix());
    }

    @AfterAll
    static void stop() throws Exception {
        stage.close();
    }

    @Test
    void shouldServeThePublicSchemasByTheIdsThatRecordsCarry() {
        int id = AvroSerde.of(Topics.RUN_REQUESTS).version().id();

        JsonNode latest = json(call("GET", "/registry/subjects/SUBJECT/versions/latest", ""));

        assertThat(latest.path("id").asInt()).isEqualTo(id);
        assertThat(latest.path("schema").asString()).contains("run_file").doesNotContain("avro.java");
        assertThat(json(call("GET", "/registry/schemas/ids/" + id, ""))).isEqualTo(latest);
        assertThat(json(call("GET", "/registry/subjects/SUBJECT/versions/1/schema", ""))
                        .path("name")
                        .asString())
                .isEqualTo("RunRequest");
        assertThat(call("GET", "/registry/subjects/SUBJECT/versions", "").body())
                .startsWith("[1");
        assertThat(json(call("GET", "/registry/subjects", ""))).hasSize(3);
        assertThat(call("GET", "/registry/schemas/types", "").body()).isEqualTo("[\"AVRO\"]");
    }

    @ParameterizedTest
    @ValueSource(strings = {"/registry/subjects/SUBJECT", "/registry/subjects/SUBJECT/versions"})
    void shouldKnowASchemaInAnEquivalentForm(String path) {
        for (String form : List.of(
                RunRequest.getClassSchema().toString(),
                SchemaNormalization.toParsingForm(RunRequest.getClassSchema()))) {
            assertThat(json(call("POST", path, request(form))).path("id").asInt())
                    .isEqualTo(AvroSerde.of(Topics.RUN_REQUESTS).version().id());
        }
    }

    @Test
    void shouldRefuseEveryOtherSchema() {
        String compatible = request("""
                {"type": "record", "name": "RunRequest", "fields": [{"name": "run_file", "type": "string"}]}""");
        String versions = "/registry/subjects/SUBJECT/versions";

        assertRefused(call("POST", versions, compatible), 422, 42205);
        assertRefused(call("POST", versions, request("\"int\"")), 409, 409);
        assertRefused(call("POST", versions, request("{")), 422, 42201);
        assertRefused(call("POST", versions, " ".repeat((1 << 20) + 1)), 413, 413);
        assertRefused(call("POST", "/registry/subjects/other/versions", compatible), 422, 42205);
        assertRefused(call("POST", "/registry/subjects/SUBJECT", compatible), 404, 40403);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            GET    | /subjects/other/versions      | -                          | 404 | 40401
            GET    | /subjects/SUBJECT/versions/99 | -                          | 404 | 40402
            GET    | /subjects/SUBJECT/versions/0  | -                          | 422 | 42202
            GET    | /schemas/ids/9999             | -                          | 404 | 40403
            GET    | /config/SUBJECT               | -                          | 404 | 40408
            GET    | /associations/resources/a/b   | -                          | 404 | 404
            PUT    | /config/SUBJECT               | {"compatibility": "SOME"}  | 422 | 42203
            POST   | /subjects/SUBJECT             | text                       | 422 | 42201
            POST   | /subjects/SUBJECT             | {"schema": []}             | 422 | 42201
            POST   | /subjects/SUBJECT             | {"schemaType": "PROTOBUF"} | 422 | 42201
            DELETE | /subjects/SUBJECT             | -                          | 422 | 42205
            """)
    void shouldUseConfluentsErrorCodes(String method, String path, String body, int status, int code) {
        assertRefused(call(method, "/registry" + path, body), status, code);
    }

    @Test
    void shouldMeetAnyCompatibilityLevelWithoutChangingItsOwn() {
        assertThat(call("PUT", "/registry/config/SUBJECT", "{\"compatibility\":\"BACKWARD\"}")
                        .body())
                .isEqualTo("{\"compatibility\":\"BACKWARD\"}");
        assertThat(call("GET", "/registry/config/SUBJECT?defaultToGlobal=true", "")
                        .body())
                .contains("FULL_TRANSITIVE");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "/registry/../api/v1/runs",
                "/registry/%2e%2e/api/v1/runs",
                "/registry/..;/api/v1/runs",
                "/console/../api/v1/runs",
                "/api/v1/runs/../../../registry/subjects",
                "/api/v1/runs;/registry/",
                "/registry-of-runs"
            })
    void shouldAskForATokenOnAPathThatOnlyLooksOpen(String path) {
        assertThat(call("GET", path, "").statusCode()).isEqualTo(401);
    }

    @ParameterizedTest
    @ValueSource(strings = {"/", "/console/app.js", "/openapi.json", "/asyncapi.json"})
    void shouldOpenPagesOnlyForReading(String path) {
        assertThat(call("GET", path, "").statusCode()).isNotEqualTo(401);
        assertThat(call("POST", path, "").statusCode()).isEqualTo(401);
    }

    @Test
    void shouldFillTheDescriptionsFromTheSchemas() {
        JsonNode events = json(call("GET", "/asyncapi.json", "")).at("/channels/events");
        JsonNode records = json(call("GET", "/openapi.json", "")).at("/components/schemas");

        assertThat(events.path("address").asString())
                .isEqualTo(stage.platform.platform().kafka().nameOf(Topics.EVENTS));
        assertThat(events.at("/messages/Event/payload/schema/name").asString()).isEqualTo("Event");
        assertThat(records.at("/Event/properties/time/format").asString()).isEqualTo("date-time");
        assertThat(records.at("/RunResult/properties/cost_usd/type").asString()).isEqualTo("number");
    }

    private static void assertRefused(HttpResponse<String> response, int status, int code) {
        assertThat(response.statusCode()).as(response.body()).isEqualTo(status);
        assertThat(json(response).path("error_code").asInt()).isEqualTo(code);
    }

    private static String request(String schema) {
        return Json.MAPPER.writeValueAsString(Map.of("schema", schema));
    }

    private static HttpResponse<String> call(String method, String path, String body) {
        return stage.send(HttpRequest.newBuilder(URI.create(
                        stage.server().url().resolve("/") + path.substring(1).replace("SUBJECT", subject)))
                .method(method, HttpRequest.BodyPublishers.ofString(body)));
    }
}
