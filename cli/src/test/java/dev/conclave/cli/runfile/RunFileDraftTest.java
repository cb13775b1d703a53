package dev.conclave.cli.runfile;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.conclave.client.JsonObject;
import java.nio.charset.Charset;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.yaml.snakeyaml.Yaml;

class RunFileDraftTest {
    private static final String FILE = """
            # The team's panel
            task: |
              Fix é
              and more
            repository:
              path: ../my shop  # here
              directory: api
            agents:  # two
              - name: a
                env: {V: 1.10, W: '1', X: 007}
              - name: b
            max_cost_usd: 5
            """;

    @ParameterizedTest
    @ValueSource(strings = {"UTF-8", "UTF-16", "UTF-16LE", "UTF-32", "windows-1252"})
    void shouldRewriteOnlyWhatChangesInAnyEncoding(String encoding) {
        RunFileDraft draft = draft(FILE.replace("\n", "\r\n").getBytes(Charset.forName(encoding)));

        assertThat(draft.mayNamePaths()).isTrue();
        assertThat(draft.text("repository.path")).contains("../my shop");
        draft.remove("repository.path");
        draft.set("repository.bundle", "abc");
        draft.set("agents[1].model", "m");
        draft.set("dry_run", true);

        assertThat(sent(draft).lines().map(String::stripTrailing))
                .containsExactlyElementsOf("""
                # The team's panel
                task: |
                  Fix é
                  and more
                "repository": {

                  "directory": "api","bundle": "abc"}
                "agents": [
                    {"name": "a",
                    "env": {"V": 1.10,"W": "1","X": "007"}},
                    {"name": "b","model": "m"}]
                max_cost_usd: 5
                "dry_run": true""".lines().toList());
    }

    @Test
    void shouldRefuseShiftJisWhetherOrNotItNamesAPath() {
        for (String rest : List.of("", "repository: {path: .}")) {
            RunFileDraft draft = draft(("id: a\ntask: 日本語で\n" + rest).getBytes(Charset.forName("Shift_JIS")));

            assertThatThrownBy(draft::mayNamePaths).hasMessage("f:2: is not valid UTF-8; save it as UTF-8");
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "---\n  task: t\n  agents: [{name: a}]\n...\n",
                "task: t\nagents:\n- name: a\n---\n",
                "{task: t, agents: [{name: a}]}",
                "{\n\t\"task\": \"t\",\n\t\"agents\": [{\"name\":\"\\u0061\"}]\n}",
                "? task\n: t\nagents: [{name: a}]",
                "<<: {task: t}\nagents: [{name: a}]",
                "task: t # 🙂\nagents: [{name: a}] # no line end",
                "task: t\nsandbox:\nagents: [{<<: {name: a}}]"
            })
    void shouldChangeAFileOfAnyForm(String file) {
        RunFileDraft draft = draft(file.getBytes(UTF_8));

        draft.set("agents[0].model", "m");
        draft.set("sandbox.image", "i");

        assertThat(new Yaml().<Object>load(sent(draft)))
                .isEqualTo(Map.of(
                        "task", "t",
                        "agents", List.of(Map.of("name", "a", "model", "m")),
                        "sandbox", Map.of("image", "i")));
    }

    @Test
    void shouldNotChangeWhatAnAliasShares() {
        RunFileDraft draft = draft("agents:\n  - &one {model: a}\nsynthesis:\n  agent: *one\n".getBytes(UTF_8));

        draft.set("agents[0].model", "b");

        assertThat(new Yaml().<Object>load(sent(draft)))
                .isEqualTo(Map.of(
                        "agents", List.of(Map.of("model", "b")), "synthesis", Map.of("agent", Map.of("model", "a"))));
    }

    @Test
    void shouldKeepAnyTextAsYamlAndAsJson() {
        var random = new Random(13);
        int[] alphabet = "a1 \t\n\r\"'\\/#:&*{[-é🙂\0\u001b\u007f\u0085\u00a0\u2028\ufeff\uffff"
                .codePoints()
                .toArray();
        for (int i = 0; i < 500; i++) {
            String text = random.ints(random.nextInt(12), 0, alphabet.length)
                    .mapToObj(index -> Character.toString(alphabet[index]))
                    .collect(Collectors.joining());
            RunFileDraft yaml = draft("task: old\nid: a\n".getBytes(UTF_8));
            RunFileDraft json =
                    draft(JsonObject.empty().with("task", text).toString().getBytes(UTF_8));

            yaml.set("task", text);
            json.set("id", "a");

            assertThat(new Yaml().<Object>load(sent(yaml))).isEqualTo(Map.of("task", text, "id", "a"));
            assertThat(JsonObject.parse(sent(json)).text("task")).contains(text);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"task: t", "repository: {path: [", "- path"})
    void shouldLeaveOtherFilesToTheServer(String file) {
        RunFileDraft draft = draft(file.getBytes(UTF_8));

        assertThat(draft.mayNamePaths()).isFalse();
        assertThat(sent(draft)).isEqualTo(file);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "task: [",
                "- a",
                "a: 1\n---\nb: 2",
                "sandbox: docker",
                "a: &a [*a]",
                "a: &a {<<: *a, b: *a}",
                "{[a]: b}"
            })
    void shouldFailRatherThanDropAnOption(String file) {
        RunFileDraft draft = draft(file.getBytes(UTF_8));

        assertThatThrownBy(() -> {
                    draft.set("sandbox.image", "i");
                    draft.content();
                })
                .hasMessageStartingWith("f:");
    }

    private static RunFileDraft draft(byte[] bytes) {
        return RunFileDraft.of(new InputFile("f", bytes));
    }

    private static String sent(RunFileDraft draft) {
        return new String(draft.content(), UTF_8);
    }
}
