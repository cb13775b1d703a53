package dev.conclave.gateway.retention;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.conclave.gateway.GatewayApplication;
import dev.conclave.gateway.git.RepositoryName;
import dev.conclave.gateway.git.mirror.MirrorStore;
import dev.conclave.kit.config.RetentionSettings;
import dev.conclave.kit.database.Database;
import dev.conclave.schemas.Topics;
import dev.conclave.testing.TestPlatform;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.springframework.jdbc.core.simple.JdbcClient;

@Tag("server")
class GatewayPrunerTest {
    @Test
    void shouldForgetADeletedRunAndRemoveOnlyOldMirrors() throws Exception {
        try (var platform = TestPlatform.create("retention: {workspaces_days: 14}")) {
            var gateway = platform.start(GatewayApplication.SERVICE);
            MirrorStore mirrors = gateway.getBean(MirrorStore.class);
            Path old = mirror(mirrors, "acme/web/old", Duration.ofDays(15));
            Path young = mirror(mirrors, "acme/young", Duration.ofDays(13));
            JdbcClient jdbc = gateway.getBean(Database.class).jdbc();
            jdbc.sql("insert into run_spend values ('gone', 1), ('stays', 2)").update();

            platform.publish(Topics.CONTROL, RetentionSettings.ERASED_KEY + "gone", null);

            await().atMost(Duration.ofSeconds(30)).untilAsserted(() -> {
                assertThat(jdbc.sql("select run_id from run_spend")
                                .query(String.class)
                                .list())
                        .containsExactly("stays");
                assertThat(old).doesNotExist();
            });
            assertThat(young.resolve("complete")).exists();
        }
    }

    private static Path mirror(MirrorStore mirrors, String name, Duration age) throws IOException {
        Path folder = Files.createDirectories(
                mirrors.folderOf(RepositoryName.parse(name).orElseThrow()));
        Files.setLastModifiedTime(
                Files.createFile(folder.resolve("complete")),
                FileTime.from(Instant.now().minus(age)));
        return folder;
    }
}
