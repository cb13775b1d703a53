package dev.conclave.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.testing.TestTools;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/** The manual's commands for the backup of a compose project, and for its restore after every volume is gone. */
@Tag("slow")
@Timeout(value = 12, unit = TimeUnit.MINUTES)
class ComposeRestoreTest {
    private static final String BACKUP = "docker compose run --rm -T volumes backup > refused.tar.gz";

    @Test
    void shouldRestoreEveryVolumeFromOneArchive(@TempDir Path folder) throws IOException {
        List<String> manual = Manual.commands("operations/compose.md", "Backup and restore");
        Files.writeString(
                Files.createDirectory(folder.resolve("config")).resolve("conclave.yaml"),
                "profiles: {default: {sandbox: {image: \"%s\"}}}".formatted(TestTools.image()));
        try (var project = new ComposeProject(folder, Map.of())) {
            assertThat(project.shell(BACKUP).exited(1).err()).contains("no data to back up");
            project.shell("docker compose up --wait").succeeded();
            String token = project.adminToken();
            JsonNode run;
            List<JsonNode> trail;
            try (EngineRelay published = project.publishedApi()) {
                Api api = healthy(published, token);
                run = api.run(SharedServer.script("default", "echo kept > $CONCLAVE_OUT/note.txt; echo done"));
                trail = api.events(run.path("id").asString(), "");
            }
            assertThat(project.shell(BACKUP).exited(1).err()).contains("Postgres is running");

            project.shell(manual.get(0)).succeeded();
            assertThat(project.shell(manual.get(1)).exited(1).err()).contains("the volumes hold data");
            project.compose("down", "--volumes");
            project.shell(manual.get(1)).succeeded();

            try (EngineRelay published = project.publishedApi()) {
                Api api = healthy(published, token);
                String id = run.path("id").asString();
                assertThat(api.get("/runs/" + id)).isEqualTo(run);
                assertThat(api.events(id, "")).isEqualTo(trail);
                assertThat(api.text("/artifacts/"
                                + run.at("/agents/0/artifacts/0/sha256").asString()))
                        .isEqualTo("kept\n");
                assertThat(api.answer(SharedServer.script("default", "echo 42")))
                        .isEqualTo("42");
            }
        }
    }

    private static Api healthy(EngineRelay published, String token) {
        var api = new Api(URI.create("http://" + published.address()), token);
        Chaos.eventually().until(() -> api.send("GET", "/health", "").statusCode() == 200);
        return api;
    }
}
