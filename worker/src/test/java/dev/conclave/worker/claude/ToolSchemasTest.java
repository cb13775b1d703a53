package dev.conclave.worker.claude;

import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.worker.Fixture;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ToolSchemasTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            true | {"type": "object", "properties": {"x-note": {"$ref": "#/$defs/a"}}, "$defs": {"a": {"items": true}}}
            true | {"type": "object", "anyOf": [{"required": ["a"]}], "additionalProperties": false}
            false | {"type": "object", "x-note": 1}
            false | {"type": "object", "properties": {"a": {"anyOf": [{"prefixItems": []}]}}}
            false | {"type": "object", "$schema": "https://json-schema.org/draft/2020-12/schema"}
            false | {"type": "array"}
            false | {}
            """)
    void shouldPassOnOnlyASchemaThatClaudeCodeStartsWith(boolean suits, String schema) {
        assertThat(ToolSchemas.suits(Fixture.json(schema))).isEqualTo(suits);
    }
}
