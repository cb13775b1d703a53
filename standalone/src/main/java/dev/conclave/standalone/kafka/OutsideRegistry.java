package dev.conclave.standalone.kafka;

import static java.util.Objects.requireNonNull;

import dev.conclave.kit.registry.SchemaRegistry;
import dev.conclave.kit.text.Json;
import dev.conclave.kit.text.Texts;
import dev.conclave.schemas.AvroSerde;
import dev.conclave.schemas.Topic;
import dev.conclave.schemas.Topics;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;

/**
 * A registry that speaks Confluent's API. Conclave's own ids are settled at the start, so an outage holds up only a
 * record whose schema has not been seen yet.
 */
public final class OutsideRegistry implements SchemaRegistry {
    private static final Logger LOG = LoggerFactory.getLogger(OutsideRegistry.class);
    private static final String MEDIA_TYPE = "application/vnd.schemaregistry.v1+json";
    private static final Duration TIMEOUT = Duration.ofSeconds(10);
    private static final Duration PAUSE = Duration.ofMillis(500);
    private static final int SCHEMA_NOT_FOUND = 40403;

    private record Reply(int status, JsonNode body) {
        @Override
        public String toString() {
            return (status + " " + Texts.shorten(body.path("message").asString(""), 500)).strip();
        }
    }

    private final RegistrySettings settings;
    private final String topicPrefix;
    private final Map<Topic<?>, Integer> ids = new ConcurrentHashMap<>();
    private final Map<Integer, Schema> schemas = new ConcurrentHashMap<>();

    private OutsideRegistry(RegistrySettings settings, String topicPrefix) {
        this.settings = settings;
        this.topicPrefix = topicPrefix;
    }

    /**
     * Finds the schema of every topic in the registry, and registers those that are missing.
     *
     * @param patience for how long an outage is retried
     * @throws IOException if the registry refuses, or stays away
     */
    public static OutsideRegistry connect(RegistrySettings settings, String topicPrefix, Duration patience)
            throws IOException, InterruptedException {
        var registry = new OutsideRegistry(settings, topicPrefix);
        long deadline = System.nanoTime() + patience.toNanos();
        for (int attempt = 1; ; attempt++) {
            try {
                for (Topic<?> topic : Topics.ALL) {
                    registry.register(topic);
                }
                return registry;
            } catch (UncheckedIOException outage) {
                if (System.nanoTime() - deadline >= 0) {
                    throw new IOException(outage.getMessage() + ". Check schema_registry.url.", outage);
                }
                if (Integer.bitCount(attempt) == 1) {
                    LOG.warn("{}. Trying again.", outage.getMessage());
                }
                Thread.sleep(PAUSE);
            }
        }
    }

    @Override
    public int idOf(Topic<?> topic) {
        return requireNonNull(ids.get(topic));
    }

    @Override
    public Optional<Schema> schemaOf(Topic<?> topic, int id) {
        return Optional.ofNullable(schemas.get(id)).or(() -> fetch(topic, id));
    }

    /** Looks first, so that a login that may only read will do once the operator has registered the schemas. */
    private void register(Topic<?> topic) throws IOException {
        Schema schema = AvroSerde.of(topic).version().schema();
        String subject = topic.subject(topicPrefix);
        String body = Json.MAPPER.writeValueAsString(Map.of("schema", schema.toString()));
        Reply reply = call("/subjects/" + subject, body);
        if (reply.status() == 404) {
            reply = call("/subjects/" + subject + "/versions", body);
        }
        if (reply.status() != 200 || !reply.body().path("id").isInt()) {
            throw new IOException("Could not register " + subject + " with " + settings + ": it answered " + reply
                    + ". Check schema_registry.url, its user and password, and that subject's compatibility level.");
        }
        ids.put(topic, reply.body().path("id").asInt());
        schemas.put(idOf(topic), schema);
    }

    /** What is missing is not remembered, since it may be registered, or granted, before the record is replayed. */
    private Optional<Schema> fetch(Topic<?> topic, int id) {
        if (id < 1) {
            return Optional.empty();
        }
        Reply reply = call("/schemas/ids/" + id + "?subject=" + topic.subject(topicPrefix), null);
        // A bare 404 may be that of a proxy whose registry is away.
        if (reply.status() == 403 || reply.body().path("error_code").asInt(0) == SCHEMA_NOT_FOUND) {
            return Optional.empty();
        }
        if (reply.status() != 200 || !reply.body().path("schema").isString()) {
            throw outage(new IOException("it answered " + reply));
        }
        try {
            Schema schema =
                    new Schema.Parser().parse(reply.body().path("schema").asString());
            schemas.put(id, schema);
            return Optional.of(schema);
        } catch (RuntimeException e) { // Avro's parser throws many kinds.
            LOG.atWarn()
                    .addKeyValue("id", id)
                    .addKeyValue("cause", e.toString())
                    .log("A schema is not Avro, or refers to others");
            return Optional.empty();
        }
    }

    /** Calls are rare, so each has a client of its own and nothing stays open. */
    private Reply call(String path, @Nullable String posted) {
        HttpRequest.Builder request =
                HttpRequest.newBuilder(URI.create(settings.url() + path)).header("Accept", MEDIA_TYPE);
        settings.authorization().ifPresent(value -> request.header("Authorization", value));
        if (posted != null) {
            request.header("Content-Type", MEDIA_TYPE).POST(HttpRequest.BodyPublishers.ofString(posted));
        }
        HttpClient http =
                HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
        try {
            HttpResponse<byte[]> response = http.sendAsync(request.build(), HttpResponse.BodyHandlers.ofByteArray())
                    .orTimeout(TIMEOUT.toSeconds(), TimeUnit.SECONDS)
                    .join();
            var reply = new Reply(response.statusCode(), jsonOrNothing(response.body()));
            if (reply.status() >= 500 || reply.status() == 408 || reply.status() == 429) {
                throw outage(new IOException("it answered " + reply));
            }
            return reply;
        } catch (CompletionException e) {
            throw outage(new IOException(e.getCause()));
        } finally {
            http.shutdownNow();
        }
    }

    private UncheckedIOException outage(IOException cause) {
        return new UncheckedIOException("Could not use " + settings + ": " + cause.getMessage(), cause);
    }

    private static JsonNode jsonOrNothing(byte[] body) {
        try {
            return Json.MAPPER.readTree(body);
        } catch (JacksonException e) {
            return Json.MAPPER.missingNode();
        }
    }
}
