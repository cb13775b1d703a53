package dev.conclave.acceptance;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.conclave.testing.TestTools;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.GroupAuthorizationException;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import tools.jackson.databind.JsonNode;

/** Other teams' programs on the embedded broker's public port. */
@ExtendWith(OpenServer.Resolver.class)
class OutsideClientsTest {
    private static final String REQUESTS = "conclave.run-requests";

    @Test
    void shouldServeTheNodeExamples(OpenServer server) throws IOException {
        String file = server.user.write("node.json", OpenServer.RUN).toString();

        server.program(
                        "node",
                        Installation.example("kafka/node/submit.js"),
                        server.broker,
                        server.registry(),
                        "node",
                        file)
                .await()
                .succeeded();
        String out = server.program(
                        "node", Installation.example("kafka/node/follow.js"), server.broker, server.registry(), "node")
                .await()
                .succeeded()
                .out();

        assertThat(out)
                .containsSubsequence("run.accepted", "agent.started", "message", "run.finished", "succeeded: 42");
    }

    @Test
    void shouldServeConfluentsPythonClient(OpenServer server) {
        String id = server.api.submit(OpenServer.RUN);

        String out = server.program(
                        TestTools.pythonTool("bin/python").toString(),
                        Installation.example("kafka/python/follow.py"),
                        server.broker,
                        server.registry(),
                        id)
                .await()
                .succeeded()
                .out();

        assertThat(out).containsSubsequence("run.accepted", "message", "run.finished", "succeeded: 42");
    }

    @Test
    void shouldServeTheJavaExamples(OpenServer server) throws IOException {
        String file = server.user.write("java.json", OpenServer.RUN).toString();

        java(server, "Submit.java", server.broker, "java", file);

        assertThat(java(server, "Follow.java", server.broker, "java")).contains("succeeded: 42");
    }

    @Test
    void shouldRunOnceWhatTheOtherRegistryClientPublishesTwice(OpenServer server) {
        JsonNode seen = server.program(
                        "node",
                        OpenServer.resource("kafkajs-registry.js"),
                        server.broker,
                        server.registry(),
                        "twice",
                        OpenServer.RUN)
                .await()
                .succeeded()
                .json();

        assertThat(Api.texts(seen.path("events"), "/type")).containsOnlyOnce("run.accepted", "agent.started");
        assertThat(Api.texts(seen.path("results"), "/result/final_answer")).containsExactly("42");
        assertThat(seen.at("/results/0/started_by").asString()).isEqualTo("kafka");
    }

    @Test
    void shouldTakePlainJsonFromKcatWithinTheOpenProfiles(OpenServer server) throws IOException {
        kcat(server, OpenServer.RUN, "-k", "keyed");
        kcat(server, "{\"metadata\": {\"key\": \"none\"}," + OpenServer.RUN.substring(1));
        String wide = "{\"profile\": \"wide\"," + OpenServer.RUN.substring(1);
        kcat(server, wide, "-k", "wide");

        JsonNode refused = OpenServer.awaitRun(server.api, "wide");
        String keyless =
                server.api.get("/runs?metadata.key=none").at("/runs/0/id").asString();

        assertThat(refused.path("status").asString()).isEqualTo("rejected");
        assertThat(refused.at("/result/summary").asString()).contains("kafka.profiles admits [default]");
        assertThat(server.api.answer(wide)).isEqualTo("42");
        assertThat(keyless).matches("kafka-0-\\d+");
        assertThat(Api.texts(List.of(server.api.await("keyed"), server.api.await(keyless)), "/result/final_answer"))
                .containsExactly("42", "42");
    }

    @Test
    void shouldSetBadRecordsAsideAndReplayThem(OpenServer server) throws Exception {
        byte[] endlessText = {0, 0, 0, 0, 1, 0, -32, -1, -1, -1, 15};
        try (var producer = producer(server)) {
            for (byte[] bad : List.of(
                    "hello".getBytes(UTF_8),
                    new byte[3],
                    new byte[] {0, 0, 0, 9, 9, 0},
                    endlessText,
                    new byte[5 << 20])) {
                producer.send(new ProducerRecord<>(REQUESTS, "bad", bad)).get();
            }
            producer.send(new ProducerRecord<>(REQUESTS, "after", OpenServer.RUN.getBytes(UTF_8)))
                    .get();
        }
        assertThat(OpenServer.awaitRun(server.api, "after").path("status").asString())
                .isEqualTo("succeeded");

        assertThat(server.user.conclave("dead-letters", "list").succeeded().out())
                .containsSubsequence(REQUESTS, "neither", "wire format", "id 2313", "not a valid", "too many to copy");
        assertThat(server.user
                        .conclave("dead-letters", "replay", "0", "4")
                        .exited(2)
                        .err())
                .contains("at [4]");
        assertThat(server.user
                        .conclave("dead-letters", "replay", "0")
                        .succeeded()
                        .out())
                .isEqualTo("Replayed 0 to " + REQUESTS + ".\n");
        Waiting.patiently()
                .untilAsserted(() -> assertThat(server.user
                                .conclave("dead-letters", "list", "--json")
                                .out()
                                .lines())
                        .hasSize(6)
                        .last()
                        .asString()
                        .contains("\"offset\":5", "\"value_base64\":\"aGVsbG8=\""));
    }

    @Test
    void shouldLetAnOutsiderOnlyWriteRequestsAndReadThePublicTopics(OpenServer server) throws Exception {
        List<String> open = server.user
                .conclave("topics", "--json")
                .succeeded()
                .json()
                .path("topics")
                .valueStream()
                .filter(topic -> topic.path("audience").asString().equals("public"))
                .map(topic -> topic.path("name").asString())
                .toList();
        try (Admin admin = Admin.create(Map.of("bootstrap.servers", server.broker));
                var producer = producer(server)) {
            assertThat(admin.listTopics().names().get()).hasSize(4).containsExactlyInAnyOrderElementsOf(open);
            assertThatThrownBy(() -> admin.deleteTopics(List.of(REQUESTS)).all().get())
                    .hasCauseInstanceOf(TopicAuthorizationException.class);
            assertThatThrownBy(() -> admin.createTopics(List.of(new NewTopic("mine", 1, (short) 1)))
                            .all()
                            .get())
                    .hasCauseInstanceOf(TopicAuthorizationException.class);
            for (String topic : List.of("events", "results", "dead-letters", "grants")) {
                assertThatThrownBy(() -> producer.send(new ProducerRecord<>("conclave." + topic, new byte[1]))
                                .get())
                        .hasCauseInstanceOf(TopicAuthorizationException.class);
            }
        }
        for (String group : List.of("conclave.intake", "conclave.scheduler", "conclave.audit-1")) {
            try (var consumer = consumer(server, group)) {
                consumer.subscribe(List.of("conclave.events"));
                assertThatThrownBy(() -> consumer.poll(Duration.ofSeconds(30)))
                        .isInstanceOf(GroupAuthorizationException.class);
            }
        }
        try (var consumer = consumer(server, "mine")) {
            consumer.assign(List.of(new TopicPartition("conclave.grants", 0)));
            assertThatThrownBy(() -> consumer.poll(Duration.ofSeconds(30)))
                    .isInstanceOf(TopicAuthorizationException.class);
        }
    }

    @Test
    void shouldRefuseBrokerSettingsThatCannotHold() throws IOException {
        try (var user = new Installation("kafka: {port: 9092, topic_prefix: '', profiles: [defualt]}")) {
            assertThat(user.conclave("config", "validate").exited(2).err())
                    .contains("kafka.port: needs a kafka.topic_prefix", "kafka.profiles");
        }
    }

    private static String java(OpenServer server, String example, String... arguments) {
        Stream<String> start = Stream.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-cp",
                TestTools.checkout() + "/standalone/target/product/lib/*",
                Installation.example("kafka/java/" + example));
        return server.program(Stream.concat(start, Stream.of(arguments)).toArray(String[]::new))
                .await()
                .succeeded()
                .out();
    }

    private static void kcat(OpenServer server, String value, String... options) throws IOException {
        server.program(Stream.concat(Stream.of("kcat", "-P", "-b", server.broker, "-t", REQUESTS), Stream.of(options))
                        .toArray(String[]::new))
                .input(value.getBytes(UTF_8))
                .await()
                .succeeded();
    }

    private static KafkaProducer<String, byte[]> producer(OpenServer server) {
        return new KafkaProducer<>(
                Map.of("bootstrap.servers", server.broker, "compression.type", "gzip", "max.request.size", 8 << 20),
                new StringSerializer(),
                new ByteArraySerializer());
    }

    private static KafkaConsumer<String, String> consumer(OpenServer server, String group) {
        return new KafkaConsumer<>(
                Map.of("bootstrap.servers", server.broker, "group.id", group, "enable.auto.commit", false),
                new StringDeserializer(),
                new StringDeserializer());
    }
}
