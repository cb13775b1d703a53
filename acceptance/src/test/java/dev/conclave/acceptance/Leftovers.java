package dev.conclave.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.kit.config.KafkaSettings;
import dev.conclave.schemas.Topics;
import dev.conclave.testing.PrivateEngine;
import dev.conclave.testing.TopicProbe;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** What must hold after every fault, once the runs have ended. */
final class Leftovers {
    private Leftovers() {}

    /** No run, container, process, volume, folder, task, grant or dead letter is left, and the trail verifies. */
    static void assertNone(Deployment deployment) throws IOException {
        List<String> unfinished = cancelRuns(deployment.api());
        assertNoOrders(deployment);
        Chaos.eventually().untilAsserted(() -> {
            for (PrivateEngine engine : deployment.engines) {
                assertThat(engine.containers()).as("containers").isEmpty();
                assertThat(engine.docker("volume", "ls", "--quiet"))
                        .as("volumes")
                        .isEmpty();
            }
            for (Member member : deployment.members) {
                assertThat(below(member.user.home().resolve("sandboxes"), 2)).isEmpty();
                assertThat(below(member.user.home().resolve("attempts"), 1)).isEmpty();
            }
            assertThat(ProcessHandle.allProcesses()
                            .flatMap(process -> process.info().commandLine().stream())
                            .filter(line -> line.contains("# " + deployment.folder.getFileName())))
                    .as("agents' processes")
                    .isEmpty();
        });
        deployment.members.getFirst().user.conclave("audit", "verify").succeeded();
        assertThat(unfinished).as("runs that had not ended").isEmpty();
    }

    /** The part that does not need every manager. */
    static void assertNoOrders(Deployment deployment) throws IOException {
        KafkaSettings kafka = deployment.kafka();
        for (String topic :
                List.of(kafka.nameOf(Topics.GRANTS), kafka.nameOf(Topics.AGENT_TASKS), kafka.deadLetters())) {
            try (var records = new TopicProbe<>(kafka, topic, record -> record.offset())) {
                Chaos.eventually()
                        .untilAsserted(
                                () -> assertThat(records.latest()).as(topic).isEmpty());
            }
        }
    }

    /** The runs of a test that failed would otherwise fail the tests after it. */
    private static List<String> cancelRuns(Api api) {
        JsonNode page =
                Chaos.eventually().until(() -> api.get("/runs?status=queued,running,paused,synthesizing"), _ -> true);
        List<String> ids = Api.texts(page.path("runs"), "/id");
        ids.forEach(id -> api.send("POST", "/runs/" + id + "/cancel", ""));
        return ids;
    }

    private static List<Path> below(Path folder, int depth) throws IOException {
        if (Files.notExists(folder)) {
            return List.of();
        }
        try (Stream<Path> paths = Files.walk(folder, depth)) {
            return paths.filter(path -> path.getNameCount() == folder.getNameCount() + depth)
                    .toList();
        }
    }
}
