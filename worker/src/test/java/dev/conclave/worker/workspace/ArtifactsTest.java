package dev.conclave.worker.workspace;

import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.worker.Fixture;
import dev.conclave.worker.agent.AgentMessage;
import dev.conclave.worker.agent.OutputFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ArtifactsTest {
    private final Fixture fixture = new Fixture();

    @TempDir
    Path out;

    @TempDir
    Path elsewhere;

    @Test
    void shouldFollowNoLink() throws IOException {
        Files.writeString(Files.createDirectories(out.resolve("deep")).resolve("kept.txt"), "a");
        Files.createSymbolicLink(out.resolve("file"), Files.writeString(elsewhere.resolve("private"), "b"));
        Files.createSymbolicLink(out.resolve("folder"), elsewhere);

        assertThat(collect(out)).containsExactly("deep/kept.txt");
        assertThat(collect(out.resolve("folder"))).isEmpty();
        assertThat(fixture.messages).hasSize(2).allMatch(note -> note.content().contains("it is a link"));
    }

    @Test
    void shouldLeaveOutWhatPassesTheLimitAndNameIt() throws IOException {
        Files.write(out.resolve("a"), new byte[600]);
        Files.write(out.resolve("b"), new byte[401]);
        Files.write(out.resolve("c"), new byte[400]);

        assertThat(collect(out)).containsExactly("a", "c");
        assertThat(fixture.messages)
                .extracting(AgentMessage::content)
                .containsExactly("conclave: The artifact b was left out: it would pass limits.artifact_bytes (1000).");
    }

    @Test
    void shouldBoundTheNumberOfFilesAndOfNotes() throws IOException {
        for (int i = 10; i < 30; i++) {
            Files.createFile(out.resolve("f" + i));
        }

        assertThat(collect(out)).containsExactly("f10", "f11", "f12");
        assertThat(fixture.messages).hasSize(11);
        assertThat(fixture.messages.getLast().content()).contains("7 more files");
    }

    private List<String> collect(Path folder) throws IOException {
        return Artifacts.collect(folder, Fixture.LIMITS, fixture).stream()
                .map(OutputFile::name)
                .toList();
    }
}
