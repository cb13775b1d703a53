package dev.conclave.runapi.discovery;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.conclave.kit.config.KafkaSettings;
import dev.conclave.kit.document.Document;
import dev.conclave.kit.document.Value;
import dev.conclave.kit.text.Json;
import dev.conclave.schemas.AgentResult;
import dev.conclave.schemas.AvroSerde;
import dev.conclave.schemas.BudgetState;
import dev.conclave.schemas.Event;
import dev.conclave.schemas.Freeze;
import dev.conclave.schemas.ManagerState;
import dev.conclave.schemas.ProviderState;
import dev.conclave.schemas.RunResult;
import dev.conclave.schemas.Topic;
import dev.conclave.schemas.Topics;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** The OpenAPI and AsyncAPI documents. Their prose is written by hand, and their records come from the Avro schemas. */
final class ApiDescriptions {
    private static final int MAX_DEPTH = 64;

    private ApiDescriptions() {}

    static ObjectNode openApi() {
        ObjectNode document = written("openapi.yaml");
        ObjectNode components = document.withObject("/components/schemas");
        var schemas = new JsonSchemas(components);
        Stream.of(
                        Event.getClassSchema(),
                        ManagerState.getClassSchema(),
                        ProviderState.getClassSchema(),
                        Freeze.getClassSchema())
                .forEach(schemas::add);
        // The run object is that record before its end too, and never omits artifacts.
        ObjectNode run = schemas.add(RunResult.getClassSchema()).put("description", "A run, as far as it has come.");
        run.withObjectProperty("properties").remove("artifacts_omitted");
        run.withArrayProperty("required").removeIf(name -> name.asString().equals("finished_at"));
        run.withObject("/properties/profile").put("type", "string").put("description", "The profile that bounds it.");
        run.withObject("/properties/owner").put("type", "string").put("description", "Whose run it is.");
        ObjectNode agent = schemas.add(AgentResult.getClassSchema());
        Stream.of(run, agent)
                .forEach(stoppable -> stoppable
                        .withObject("/properties/stopping")
                        .put("type", "boolean")
                        .put("description", "True from when it is told to stop until it has ended."));
        agent.withObject("/properties/paused")
                .put("type", "boolean")
                .put("description", "True while it or its run is paused.");
        // The rows of a deleted run keep only whose it was and what it spent.
        Stream.of("RunAccepted", "RunRejected", "ModelCall", "SandboxCharge")
                .forEach(name -> components.withObjectProperty(name).remove("required"));
        // A runner is not told whom else a budget covers.
        schemas.add(BudgetState.getClassSchema())
                .withArrayProperty("required")
                .removeIf(name -> name.asString().matches("profiles|owners"));
        return document;
    }

    static ObjectNode asyncApi(KafkaSettings kafka) {
        ObjectNode document = written("asyncapi.yaml");
        JsonNode channels = document.required("channels");
        ((ObjectNode) channels.required(Topics.DEAD_LETTERS)).put("address", kafka.deadLetters());
        for (Topic<?> topic : Topics.PUBLIC) {
            var channel = (ObjectNode) channels.required(topic.suffix());
            ((ObjectNode) channel.put("address", kafka.nameOf(topic))
                            .required("messages")
                            .required(topic.type().getSimpleName()))
                    .putObject("payload")
                    .put("schemaFormat", "application/vnd.apache.avro+json;version=1.9.0")
                    .set(
                            "schema",
                            Json.MAPPER.readTree(
                                    AvroSerde.of(topic).version().schema().toString()));
        }
        return document;
    }

    private static ObjectNode written(String name) {
        try (InputStream in = requireNonNull(ApiDescriptions.class.getResourceAsStream(name), name)) {
            return (ObjectNode) Document.parse(new String(in.readAllBytes(), UTF_8), name, MAX_DEPTH)
                    .read(Value::json);
        } catch (IOException e) {
            throw new UncheckedIOException("Could not read " + name, e);
        }
    }
}
