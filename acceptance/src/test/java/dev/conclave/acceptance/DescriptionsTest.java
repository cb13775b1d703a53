package dev.conclave.acceptance;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.SpecificationVersion;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import dev.conclave.kit.text.Json;
import dev.conclave.testing.TestTools;
import java.io.IOException;
import java.lang.reflect.AnnotatedElement;
import java.net.URLEncoder;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Holds the OpenAPI and AsyncAPI documents to their standards, and to the code. */
@ExtendWith(OpenServer.Resolver.class)
class DescriptionsTest {
    private static final String API = "/api/v1";
    private static final Pattern CHOICE = Pattern.compile("\\{\\w+:([\\w|]+)}");

    @Test
    void shouldPassRedocly(OpenServer server) throws IOException {
        Path file = server.user.write(
                "openapi.json", document(server, "openapi.json").toString());

        server.program(TestTools.nodeModules().resolve(".bin/redocly").toString(), "lint", file.toString())
                .await()
                .succeeded();
    }

    @Test
    void shouldPassTheAsyncApiParser(OpenServer server) throws IOException {
        Path file = server.user.write(
                "asyncapi.json", document(server, "asyncapi.json").toString());

        JsonNode parsed = server.program("node", OpenServer.resource("check-asyncapi.js"), file.toString())
                .await()
                .succeeded()
                .json();

        assertThat(parsed.path("errors")).isEmpty();
        assertThat(parsed.path("channels").propertyNames())
                .containsExactly(
                        "conclave.run-requests", "conclave.events", "conclave.results", "conclave.dead-letters");
        assertThat(Api.texts(parsed.at("/channels/conclave.events"), "")).contains("run_id", "egress");
    }

    @Test
    void shouldDescribeEveryRouteAndNoOther(OpenServer server) {
        List<String> served = new ClassFileImporter()
                        .withImportOption(new ImportOption.DoNotIncludeTests())
                        .importPackages("dev.conclave.runapi", "dev.conclave.audit")
                        .stream()
                        .filter(type -> type.isAnnotatedWith(RestController.class))
                        .map(JavaClass::reflect)
                        .flatMap(DescriptionsTest::routesOf)
                        // What run-api forwards is found in the audit service.
                        .filter(route -> route.contains(" " + API + "/") && !route.endsWith("/audit/**"))
                        .distinct()
                        .toList();

        assertThat(document(server, "openapi.json")
                        .path("paths")
                        .propertyStream()
                        .flatMap(path -> path.getValue().propertyNames().stream()
                                .map(method -> method.toUpperCase(Locale.ROOT) + " " + API + path.getKey())))
                .containsExactlyInAnyOrderElementsOf(served);
    }

    /** The server refuses a parameter that it does not know, so each example proves its parameter. */
    @Test
    void shouldTakeEachExampleAndAnswerInTheDescribedForm(OpenServer server) {
        server.api.run("{\"id\": \"nightly-42\"," + OpenServer.RUN.substring(1));
        String order = Json.MAPPER
                .createObjectNode()
                .put("run_file", OpenServer.RUN)
                .put("tasks", "task,expected\nCount,1")
                .toString();
        String batch = Json.MAPPER
                .readTree(server.api.send("POST", "/batches", order).body())
                .path("id")
                .asString();
        server.api.get("/batches/" + batch + "?wait=60");
        JsonNode document = document(server, "openapi.json");
        var checked = new ArrayList<String>();

        document.path("paths").forEachEntry((path, item) -> {
            JsonNode schema = resolved(document, item.at("/get/responses/200")).at("/content/application~1json/schema");
            if (!schema.isMissingNode()) {
                var validator = SchemaRegistry.withDefaultDialect(SpecificationVersion.DRAFT_2020_12)
                        .getSchema(((ObjectNode) schema.deepCopy()).set("components", document.path("components")));
                Stream<String> queries = item.at("/get/parameters")
                        .valueStream()
                        .map(parameter -> resolved(document, parameter))
                        .filter(parameter ->
                                parameter.path("in").asString().equals("query") && parameter.has("example"))
                        .map(parameter -> "?" + parameter.path("name").asString() + "="
                                + URLEncoder.encode(parameter.path("example").asString(), UTF_8));
                Stream.concat(Stream.of(""), queries).forEach(query -> {
                    String request = path.replace("{id}", "nightly-42")
                                    .replace("{batch}", batch)
                                    .replace("{alias}", "docker")
                                    .replace("{workflow}", "research")
                            + query;
                    assertThat(validator.validate(server.api.get(request)))
                            .as(request)
                            .isEmpty();
                    checked.add(request);
                });
            }
        });

        assertThat(checked).contains("/runs/nightly-42", "/status", "/audit/events?run_id=nightly-42");
    }

    private static JsonNode document(OpenServer server, String name) {
        return Json.MAPPER.readTree(OpenServer.openRoute(server.api, "/" + name));
    }

    private static JsonNode resolved(JsonNode document, JsonNode node) {
        return node.has("$ref") ? document.at(node.path("$ref").asString().substring(1)) : node;
    }

    private static Stream<String> routesOf(Class<?> controller) {
        String base = mappingOf(controller).map(mapping -> mapping.path()[0]).orElse("");
        return Stream.of(controller.getDeclaredMethods())
                .flatMap(method -> mappingOf(method).stream())
                .flatMap(mapping -> Stream.of(mapping.method())
                        .flatMap(method -> (mapping.path().length == 0 ? Stream.of("") : Stream.of(mapping.path()))
                                .map(path -> method + " " + base + path)))
                .flatMap(route -> {
                    Matcher choice = CHOICE.matcher(route);
                    return choice.find()
                            ? Stream.of(choice.group(1).split("\\|", -1)).map(choice::replaceFirst)
                            : Stream.of(route);
                });
    }

    private static Optional<RequestMapping> mappingOf(AnnotatedElement element) {
        return Optional.ofNullable(AnnotatedElementUtils.findMergedAnnotation(element, RequestMapping.class));
    }
}
