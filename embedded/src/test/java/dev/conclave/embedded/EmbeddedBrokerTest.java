package dev.conclave.embedded;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.errors.SaslAuthenticationException;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("server")
class EmbeddedBrokerTest {
    @Test
    void shouldKeepItsTopicsAndRefuseAWrongPassword(@TempDir Path folder) throws Exception {
        try (var broker = EmbeddedBroker.start(folder, "right");
                Admin admin = admin(broker, "right");
                Admin stranger = admin(broker, "wrong")) {
            admin.createTopics(List.of(new NewTopic("kept", 1, (short) 1)))
                    .all()
                    .get();

            assertThatThrownBy(() -> stranger.listTopics().names().get())
                    .hasCauseInstanceOf(SaslAuthenticationException.class);
        }

        try (var broker = EmbeddedBroker.start(folder, "right");
                Admin admin = admin(broker, "right")) {
            assertThat(admin.listTopics().names().get()).containsExactly("kept");
        }
    }

    /** A copy of a running broker's folder is what a kill leaves. */
    @Test
    void shouldServeItsRecordsAfterAKill(@TempDir Path folder, @TempDir Path left) throws Exception {
        try (var broker = EmbeddedBroker.start(folder, "right");
                Admin admin = admin(broker, "right")) {
            admin.createTopics(List.of(new NewTopic("kept", 1, (short) 1)))
                    .all()
                    .get();
            assertThat(append(broker)).isZero();
            assertThat(new ProcessBuilder("cp", "-a", "--sparse=always", folder + "/.", left.toString())
                            .start()
                            .waitFor())
                    .isZero();
        }

        try (var broker = EmbeddedBroker.start(left, "right")) {
            assertThat(append(broker)).isOne();
        }
    }

    private static long append(EmbeddedBroker broker) throws Exception {
        var settings = new HashMap<String, Object>(broker.clientProperties());
        settings.put("bootstrap.servers", broker.bootstrapServers());
        try (var producer = new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer())) {
            return producer.send(new ProducerRecord<>("kept", "record")).get().offset();
        }
    }

    private static Admin admin(EmbeddedBroker broker, String password) {
        var settings = new HashMap<String, Object>(Map.of("bootstrap.servers", broker.bootstrapServers()));
        broker.clientProperties().forEach((key, value) -> settings.put(key, value.replace("right", password)));
        return Admin.create(settings);
    }
}
