package dev.conclave.worker.inputs;

import static dev.conclave.worker.Fixture.json;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.conclave.worker.Fixture;
import dev.conclave.worker.agent.Session;
import dev.conclave.worker.agent.SetupException;
import dev.conclave.worker.agent.TaskAttachment;
import dev.conclave.worker.answers.Prompts;
import dev.conclave.worker.json.JsonFields;
import dev.conclave.worker.json.WorkerJson;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class InputFetcherTest {
    private static final byte[] PNG = "\211PNG\r\n\032\n".getBytes(ISO_8859_1);
    private static final JsonFields AGENT = Fixture.shell("true");

    private final Fixture fixture = new Fixture();
    private final List<byte[]> blobs = new ArrayList<>();

    @TempDir
    Path folder;

    @Test
    void shouldTellImagesByTheirBytesAndKeepAllOutOfTheWorkspace() throws Exception {
        Session session = fetch(AGENT.with(
                "attachments",
                List.of(
                        file("Écran 1, 10.02.jpg", PNG),
                        file("photo", "\377\330\377\340".getBytes(ISO_8859_1)),
                        file("a.gif", "GIF89a".getBytes(UTF_8)),
                        file("a.webp", "RIFF1234WEBP".getBytes(UTF_8)),
                        file("sound.png", "RIFF1234WAVE".getBytes(UTF_8)),
                        file("empty.png", new byte[0]))));

        assertThat(session.assignment().attachments())
                .extracting(TaskAttachment::imageType)
                .containsExactly("image/png", "image/jpeg", "image/gif", "image/webp", null, null);
        assertThat(session.assignment().images().getFirst().file()).hasBinaryContent(PNG);
        assertThat(folder.resolve("workspace")).isEmptyDirectory();
        assertThat(Prompts.task(session.assignment()))
                .contains(session.environment().get("CONCLAVE_ATTACHMENTS") + "/Écran 1, 10.02.jpg");
    }

    @Test
    void shouldGiveImagesPastTheLimitAsFilesAndSaySo() throws Exception {
        byte[] large = Arrays.copyOf(PNG, (int) InputFetcher.IMAGE_BYTES - PNG.length);

        Session session = fetch(AGENT.with("attachments", List.of(file("a", large), file("b", PNG), file("c", PNG))));

        assertThat(session.assignment().images())
                .extracting(TaskAttachment::name)
                .containsExactly("a", "b");
        assertThat(fixture.messages)
                .singleElement()
                .matches(note -> note.content().contains("c is given as a file"));
    }

    @Test
    void shouldGiveALocalAgentTheTextOfAFileOrWhyNot() throws Exception {
        Session session = fetch(AGENT.with("environment", "local")
                .with(
                        "attachments",
                        List.of(
                                file("app.log", "disk full".getBytes(UTF_8)),
                                file("core", new byte[] {-1, -2}),
                                file("big", new byte[200_001]))));

        assertThat(Prompts.task(session.assignment()))
                .contains("\"text\":\"disk full\"", "not UTF-8", "too large")
                .doesNotContain(folder.toString());
    }

    @ParameterizedTest
    @ValueSource(strings = {"../input.json", "a/b", "", "."})
    void shouldRefuseANameThatIsNotAFilesName(String name) {
        assertThatThrownBy(() -> fetch(AGENT.with("attachments", List.of(file(name, PNG)))))
                .isInstanceOf(SetupException.class);
    }

    @Test
    void shouldGiveAProgramEveryResultWholeAndAModelWhatFits() throws Exception {
        String huge = "é\"😀\n\\".repeat(100_000);
        JsonFields first = json("{\"agent\": \"a\"}").with("answer", large(huge));
        JsonFields second =
                json("{\"agent\": \"b\"}").with("answer", large("42")).with("output", large("{\"n\": 1}"));

        Session session = fetch(
                AGENT.with("previous_results", List.of(first, second)).with("result_blobs", List.of("0", "1", "2")));

        JsonFields whole = json("{\"agent\": \"b\", \"answer\": \"42\", \"output\": {\"n\": 1}}");
        assertThat(json(Files.readString(Path.of(session.environment().get("CONCLAVE_INPUT")))))
                .isEqualTo(json("{\"task\": \"the task\", \"context\": null}")
                        .with("previous_results", List.of(first.with("answer", huge), whole)));
        List<?> shown = session.assignment().previousResults();
        assertThat(shown.getLast()).isEqualTo(whole);
        assertThat(WorkerJson.write(shown)).hasSizeLessThan(1000);
        assertThat(Path.of(JsonFields.of(shown.getFirst()).object("answer").text("whole_text_is_in")))
                .hasBinaryContent(huge.getBytes(UTF_8));
    }

    private JsonFields file(String name, byte[] content) {
        blobs.add(content);
        return JsonFields.EMPTY.with("name", name).with("sha256", String.valueOf(blobs.size() - 1));
    }

    private JsonFields large(String text) {
        blobs.add(text.getBytes(UTF_8));
        return json("{\"preview\": \"start\"}")
                .with("sha256", String.valueOf(blobs.size() - 1))
                .with("bytes", new BigDecimal(blobs.getLast().length));
    }

    private Session fetch(JsonFields assignment) throws Exception {
        return new InputFetcher(
                        folder.resolve("state"), (name, file) -> Files.write(file, blobs.get(Integer.parseInt(name))))
                .fetchAll(fixture.session(folder, assignment));
    }
}
