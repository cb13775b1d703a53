package dev.conclave.worker.inputs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.conclave.worker.Fixture;
import dev.conclave.worker.agent.Session;
import dev.conclave.worker.answers.Prompts;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ConversationArchiveTest {
    @TempDir
    Path folder;

    @Test
    void shouldRefuseAFileOutsideItsFolder() throws IOException {
        Path archive = folder.resolve("transcript.zip");
        try (var zip = new ZipOutputStream(Files.newOutputStream(archive))) {
            zip.putNextEntry(new ZipEntry("../outside"));
        }

        assertThatThrownBy(() -> ConversationArchive.unpack(archive, folder.resolve("earlier")))
                .isInstanceOf(IOException.class);
        assertThat(folder.resolve("outside")).doesNotExist();
    }

    @Test
    void shouldGoOnWithTheSummaryWhereTheTranscriptIsNoArchive() throws Exception {
        var fixture = new Fixture();
        Session session = fixture.session(
                folder,
                Fixture.shell("true")
                        .with("earlier", Fixture.json("{\"transcript\": \"abc\", \"summary\": \"It was 41\"}")));

        Session fetched =
                new InputFetcher(folder, (_, file) -> Files.writeString(file, "the agent's own")).fetchAll(session);

        assertThat(fetched.assignment().earlierConversation()).isNull();
        assertThat(Prompts.task(fetched.assignment())).contains("It was 41");
        assertThat(fixture.messages)
                .singleElement()
                .matches(note -> note.content().contains("only a summary"));
    }
}
