package dev.conclave.runapi.settings;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.conclave.kit.document.InvalidDocumentException;
import dev.conclave.scheduler.settings.ComputeBackend;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SettingsEditorTest {
    private final TestSettings settings = new TestSettings();

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            docker     | alias: podman                         | alias                   | cannot be changed
            docker     | backend_type: e2b                     | backend_type            | cannot be changed
            docker     | display_name: ' '                     | display_name            | one line
            docker     | display_name: "a\\0b"                  | display_name            | one line
            docker     | display_name: null                    | display_name            | cannot be empty
            docker     | is_default: false                     | is_default              | make another the default
            docker     | is_active: false                      | is_active               | make another the default
            e2b        | is_active: false, is_default: true    | is_default              | switched off
            e2b        | is_active: maybe                      | is_active               | true or false
            process    | is_default: true                      | is_default              | isolates nothing
            docker     | api_key_env: DOCKER_KEY               | api_key_env             | needs no key
            e2b        | api_key_env: ANTHROPIC_API_KEY        | api_key_env             | no other secret
            e2b        | api_key_env: FAKEE2B_KEY              | api_key_env             | no other secret
            e2b        | api_key_env: e2b_0123abcd             | api_key_env             | in capitals
            e2b        | api_key_env: null                     | api_key_env             | cannot be empty
            bubblewrap | default_template: debian              | default_template        | uses no image
            docker     | default_template: 'a b'               | default_template        | not an image's name
            docker     | default_timeout_seconds: 0            | default_timeout_seconds | from 1 to
            docker     | default_memory_mb: 63                 | default_memory_mb       | from 64 to
            docker     | cost_per_minute: -0.01                | cost_per_minute         | from 0 to
            docker     | cost_per_minute: 1e-10                | cost_per_minute         | decimal places
            docker     | max_concurrent: 0                     | max_concurrent          | from 1 to
            docker     | max_concurrent: 1.5                   | max_concurrent          | whole number
            docker     | max_concurent: 2                      | max_concurent           | Did you mean 'max_concurrent'?
            """)
    void shouldRefuseAWrongFieldOfABackend(String alias, String keys, String field, String message) {
        assertRefused(() -> settings.backend(alias, "{" + keys + "}"), field, message);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            {workflow_type: other}   | workflow_type   | cannot be changed
            {environment: cloud}     | environment     | local, sandbox
            {environment: null}      | environment     | cannot be empty
            {compute_backend: dockr} | compute_backend | Did you mean 'docker'?
            {template: -x}           | template        | not an image's name
            {max_concurrent: 0}      | max_concurrent  | from 1 to
            {timeout_seconds: soon}  | timeout_seconds | whole number
            [1]                      | ``              | must be a mapping
            """)
    void shouldRefuseAWrongFieldOfAWorkflow(String body, String field, String message) {
        assertRefused(() -> settings.workflow("mine", body), field, message);
    }

    @Test
    void shouldKeepWhatIsLeftOutAndClearWhatIsNull() {
        settings.backend("e2b", "{max_concurrent: 2, api_key_env: TEAM_E2B_KEY}")
                .backend("e2b", "{max_concurrent: null}");

        ComputeBackend e2b = settings.choices().backend("e2b");
        assertThat(e2b.apiKeyEnv()).isEqualTo("TEAM_E2B_KEY");
        assertThat(e2b.maxConcurrent()).isNull();
    }

    private static void assertRefused(ThrowingCallable edit, String field, String message) {
        assertThatExceptionOfType(InvalidDocumentException.class)
                .isThrownBy(edit)
                .satisfies(refusal -> assertThat(refusal.problems())
                        .singleElement()
                        .satisfies(problem -> {
                            assertThat(problem.field()).isEqualTo(field);
                            assertThat(problem.message()).contains(message);
                        }));
    }
}
