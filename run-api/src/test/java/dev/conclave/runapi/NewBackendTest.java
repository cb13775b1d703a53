package dev.conclave.runapi;

import static dev.conclave.runapi.Stage.json;
import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.kit.database.Database;
import java.time.Clock;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

@Tag("server")
class NewBackendTest {
    private static final String BACKENDS = "/settings/compute-backends";

    @Test
    void shouldStoreTheSettingsOfABackendThatTheDatabaseHasNeverSeen() throws Exception {
        try (var stage = new Stage("", Clock.systemUTC())) {
            stage.start();
            JsonNode seeded = json(stage.get(BACKENDS)).path("backends");
            try (var second = stage.startOnNode("second")) {
                int removed = second.getBean(Database.class)
                        .jdbc()
                        .sql("delete from compute_backends where not is_default")
                        .update();
                assertThat(removed).isEqualTo(seeded.size() - 1);
            }

            stage.startOnNode("third").close();

            assertThat(json(stage.get(BACKENDS)).path("backends")).containsExactlyElementsOf(seeded);
        }
    }
}
