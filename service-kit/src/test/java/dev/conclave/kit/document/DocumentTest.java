package dev.conclave.kit.document;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.math.BigDecimal;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

class DocumentTest {
    @ParameterizedTest
    @ValueSource(strings = {"no", "1.10", "007", "1e3", "0x1F", "2026-01-02", "12:30", "true"})
    void shouldKeepTextThatYamlWouldTakeForSomethingElse(String task) {
        assertThat(taskOf("task: " + task)).isEqualTo(task);
    }

    @Test
    void shouldReadJsonThatYamlWouldRefuse() {
        assertThat(taskOf("{\n\t\"task\":\t\"a\\/b \\ud83d\\ude42\"\n}")).isEqualTo("a/b 🙂");
    }

    @Test
    void shouldListEveryFaultWithItsLineAndFix() {
        Document document = parse("""
                agents:
                  - replicas: -1
                    drivr: command
                  - just a name
                cost: 2,50
                mode: [a]
                colour: red
                """);

        assertThatThrownBy(() -> document.read(root -> List.of(
                        root.get("task").text(),
                        root.get("agents").list().stream()
                                .map(agent -> List.of(
                                        agent.get("replicas").integer(1, 200),
                                        agent.get("driver").oneOf(List.of("command"))))
                                .toList(),
                        root.get("cost").decimal(BigDecimal.ZERO, BigDecimal.TEN),
                        root.get("mode").text())))
                .hasMessage("""
                        run.yaml:1: task: is required; give it a value
                        run.yaml:2: agents[0].replicas: must be a whole number from 1 to 200, not '-1'
                        run.yaml:3: agents[0].drivr: is not a known key. Did you mean 'driver'?
                        run.yaml:4: agents[1]: must be a mapping, with lines such as 'replicas: ...'
                        run.yaml:5: cost: must be a number from 0 to 10, not '2,50'
                        run.yaml:6: mode: must be text; put it in quotes
                        run.yaml:7: colour: is not a known key. Use one of: task, agents, cost, mode.""");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            a: 1\\na: 2            | run.yaml:2: the key 'a' is given twice
            {"a": 1, "a": 2}       | run.yaml:1: the key 'a' is given twice
            a:\\n\\tb: 1           | run.yaml:2: is indented with a tab
            task: Fix this: now    | run.yaml:1: has ': ' inside a value
            a: 1\\n---\\nb: 2      | run.yaml:3: a second document
            a: [1                  | is not valid YAML or JSON
            a: {{b}}               | a key must be text
            a: {<<: 1}             | merges mappings only
            a: [[[[[1]]]]]         | nested deeper than the limit of 4
            {"a": [[[[[1]]]]]}     | nested deeper than the limit of 4
            a: &x [*x]             | nested deeper than the limit of 4
            """)
    void shouldRefuseWhatCannotBeParsed(String text, String message) {
        assertThatThrownBy(() -> parse(text.translateEscapes()))
                .isInstanceOf(InvalidDocumentException.class)
                .hasMessageContaining(message);
    }

    @Test
    void shouldNameWhatCameAlongWithCopiedText() {
        assertThatThrownBy(() -> parse("```yaml\na: 1\n```"))
                .hasMessageStartingWith("run.yaml:1: is a Markdown code fence");
        assertThatThrownBy(() -> parse("{\n// why\n\"a\": 1}")).hasMessageStartingWith("run.yaml:2: is a // comment");
        assertThatThrownBy(() -> parse("a:\u00A01\nb: 2")).hasMessageStartingWith("run.yaml:1: has a no-break space");
        assertThatThrownBy(() -> parse("a:\n  b:\u00A02")).hasMessageStartingWith("run.yaml:2: has a no-break space");
    }

    @Test
    void shouldRefuseAliasesThatExpandWithoutBound() {
        var text = new StringBuilder("a0: &a0 x\n");
        for (int i = 1; i < 30; i++) {
            text.append("a%d: &a%d [*a%d, *a%d]\n".formatted(i, i, i - 1, i - 1));
        }

        assertThatThrownBy(() -> Document.parse(text.toString(), "run.yaml", 64))
                .hasMessageContaining("aliases expand to too much");
    }

    @Test
    void shouldGiveJsonByTheRulesOfYaml12() {
        JsonNode json = parse("base: &b {n: 1.50, t: True}\nmore: {<<: *b, n: '2', z: 007, w: no, x: ~}")
                .read(Value::json);

        assertThat(json).hasToString("""
                {"base":{"n":1.50,"t":true},"more":{"n":"2","z":"007","w":"no","x":null,"t":true}}""");
    }

    private static String taskOf(String text) {
        return parse(text).read(root -> root.get("task").text());
    }

    private static Document parse(String text) {
        return Document.parse(text, "run.yaml", 4);
    }
}
