package dev.conclave.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.kit.blobs.BlobStore;
import dev.conclave.kit.blobs.LargeValues;
import dev.conclave.kit.config.DatabaseSettings;
import dev.conclave.kit.config.KafkaSettings;
import dev.conclave.kit.kafka.EncodedRecord;
import dev.conclave.kit.kafka.Publisher;
import dev.conclave.kit.kafka.RecordDecoder;
import dev.conclave.kit.text.Json;
import dev.conclave.schemas.AvroSerde;
import dev.conclave.schemas.Topics;
import dev.conclave.testing.MockRegistry;
import dev.conclave.testing.SharedServers;
import dev.conclave.testing.TopicProbe;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import javax.management.MalformedObjectNameException;
import javax.management.ObjectName;
import org.apache.avro.io.EncoderFactory;
import org.apache.kafka.common.message.ApiMessageType;
import org.apache.kafka.common.protocol.ApiKeys;
import org.junit.jupiter.api.Test;

/** The product on an outside broker, Postgres and schema registry, of which the last two go away and come back. */
class OutagesTest {
    private static final String THEIR_SCHEMA = """
            {"type": "record", "name": "Theirs", "fields": [{"name": "run_file", "type": "string"}]}""";

    @Test
    void shouldStoreEveryEventOnceAfterwards() throws Exception {
        KafkaSettings kafka = SharedServers.newTopicPrefix();
        DatabaseSettings database = SharedServers.newDatabase();
        try (var registry = new MockRegistry();
                var user = new Installation(configuration(kafka, database) + registry.configuration());
                var publisher = new Publisher(kafka, new LargeValues(new BlobStore(user.folder())))) {
            user.mayLogError("overridden by rollback exception")
                    .conclave("start")
                    .succeeded();
            Api api = user.api();
            int theirId = registry.register(THEIR_SCHEMA);
            String requests = kafka.nameOf(Topics.RUN_REQUESTS);
            try (var records = new TopicProbe<>(kafka, kafka.nameOf(Topics.EVENTS), record -> record)) {
                registry.setAway(true);
                publisher
                        .send(new EncodedRecord(requests, "held", request(theirId), Map.of()))
                        .join();
                Waiting.patiently().until(() -> registry.calls().contains("GET /schemas/ids/" + theirId + " 503"));
                api.submit("""
                        id: across
                        task: Count
                        agents: [{driver: command, command: [sh, -c, "seq 1 20 | while read n; do echo $n; sleep 0.1; done"]}]
                        """);
                records.await(record ->
                        RecordDecoder.decode(Topics.EVENTS, record).getType().equals("message"));

                admit(database, false);
                assertThat(api.send("POST", "/runs", OpenServer.RUN).statusCode())
                        .isEqualTo(503);
                records.await(record ->
                        RecordDecoder.decode(Topics.EVENTS, record).getType().equals("agent.finished"));
                admit(database, true);
                registry.setAway(false);

                Waiting.patiently()
                        .until(() -> api.send("GET", "/audit/events", "").statusCode() == 200);
                for (String id : List.of("across", "held")) {
                    assertThat(OpenServer.awaitRun(api, id).path("status").asString())
                            .isEqualTo("succeeded");
                    api.awaitEvent(id, "type=run.finished");
                    records.await(record -> record.key().equals(id)
                            && RecordDecoder.decode(Topics.EVENTS, record)
                                    .getType()
                                    .equals("run.finished"));
                    assertThat(Api.texts(api.events(id, ""), "/id"))
                            .containsExactlyElementsOf(records.all().stream()
                                    .filter(record -> record.key().equals(id))
                                    .map(record -> RecordDecoder.decode(Topics.EVENTS, record)
                                            .getId())
                                    .distinct()
                                    .toList());
                }
                assertThat(api.events("across", "type=message")).hasSizeGreaterThanOrEqualTo(20);
                assertThat(records.all().stream()
                                .map(record -> ByteBuffer.wrap(record.value()).getInt(1)))
                        .containsOnly(registry.register(
                                AvroSerde.of(Topics.EVENTS).version().schema().toString()));
            }
            assertThat(OpenServer.openRoute(api, "/registry/subjects")).contains("built-in registry is off");
            assertThat(api.text("/config")).doesNotContain("made-up");
        }
        assertThat(requestsThatTheBrokerHasSeen())
                .contains(ApiKeys.PRODUCE, ApiKeys.JOIN_GROUP)
                // Where a broker lacks this one, the admin client asks for METADATA instead.
                .filteredOn(key -> key != ApiKeys.DESCRIBE_TOPIC_PARTITIONS)
                .as("Kafka 3.6 serves the requests up to this one")
                .allMatch(key -> key.id <= ApiKeys.ALLOCATE_PRODUCER_IDS.id);
    }

    /** A client agrees on the version of each request with its broker, so only a new kind of request could fail. */
    private static List<ApiKeys> requestsThatTheBrokerHasSeen() throws MalformedObjectNameException {
        Set<String> names = ManagementFactory.getPlatformMBeanServer()
                .queryNames(new ObjectName("kafka.network:type=RequestMetrics,name=RequestsPerSec,*"), null)
                .stream()
                .map(metric -> metric.getKeyProperty("request"))
                .collect(Collectors.toSet());
        return ApiKeys.apisForListener(ApiMessageType.ListenerType.BROKER).stream()
                .filter(key -> names.contains(key.name))
                .toList();
    }

    private static String configuration(KafkaSettings kafka, DatabaseSettings database) {
        var properties = new HashMap<>(kafka.properties());
        properties.remove("bootstrap.servers");
        return """
                kafka: {bootstrap_servers: "%s", topic_prefix: %s, properties: %s}
                database: {url: "%s", user: %s, password: "%s"}
                """.formatted(
                        kafka.bootstrapServers(),
                        kafka.topicPrefix(),
                        Json.MAPPER.writeValueAsString(properties),
                        database.url(),
                        database.user(),
                        database.password());
    }

    private static byte[] request(int schemaId) throws IOException {
        var bytes = new ByteArrayOutputStream();
        bytes.write(ByteBuffer.allocate(5).putInt(1, schemaId).array());
        EncoderFactory.get().directBinaryEncoder(bytes, null).writeString(OpenServer.RUN);
        return bytes.toByteArray();
    }

    /** Other tests share the server, so only this database turns its clients away. */
    private static void admit(DatabaseSettings database, boolean admitted) throws SQLException {
        String name = database.url().replaceFirst(".*/(\\w+).*", "$1");
        try (Connection owner = DriverManager.getConnection(
                        database.url().replace("/" + name, "/postgres"), database.user(), database.password());
                Statement statement = owner.createStatement()) {
            statement.execute("alter database " + name + " allow_connections " + admitted);
            if (!admitted) {
                statement.execute(
                        "select pg_terminate_backend(pid, 5000) from pg_stat_activity where datname = '" + name + "'");
            }
        }
    }
}
