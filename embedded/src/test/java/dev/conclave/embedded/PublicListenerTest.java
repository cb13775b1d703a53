package dev.conclave.embedded;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("server")
class PublicListenerTest {
    @Test
    void shouldShowAnOutsiderOnlyWhatItWasLastGranted(@TempDir Path folder) throws Exception {
        int port = Loopback.freePorts(1).getFirst();
        try (var broker = EmbeddedBroker.start(folder, "secret", OptionalInt.of(port));
                Admin owner = broker.admin();
                Admin outsider = Admin.create(Map.of("bootstrap.servers", "127.0.0.1:" + port))) {
            owner.createTopics(List.of(new NewTopic("first", 1, (short) 1), new NewTopic("second", 1, (short) 1)))
                    .all()
                    .get();
            assertThat(outsider.listTopics().names().get()).isEmpty();

            for (String topic : List.of("first", "second")) {
                broker.setAcls(List.of(new AclBinding(
                        new ResourcePattern(ResourceType.TOPIC, topic, PatternType.LITERAL),
                        new AccessControlEntry("User:ANONYMOUS", "*", AclOperation.READ, AclPermissionType.ALLOW))));

                Awaitility.await()
                        .untilAsserted(() ->
                                assertThat(outsider.listTopics().names().get()).containsExactly(topic));
            }
            assertThat(broker.ports()).contains(port);
        }
    }
}
