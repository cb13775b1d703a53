package dev.conclave.kit.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ConfigurationTest {
    @TempDir
    Path folder;

    @Test
    void shouldResolveFromTheEnvironmentThenTheSecretsThenTheDefault() throws IOException {
        Files.writeString(folder.resolve("secrets.yaml"), "A: file\nB: 0$1\n");

        Configuration configuration = load("mine: '${A} ${B} ${C:x:y} $${D}'", Map.of("A", "env", "B", ""));

        assertThat(mine(configuration)).isEqualTo("env 0$1 x:y ${D}");
        assertThat(configuration.variablesRead()).containsExactlyInAnyOrder("A", "B", "C");
    }

    @Test
    void shouldLeaveOtherSectionsUnresolved() throws IOException {
        Configuration configuration = load("mine: here\ntheirs: ${UNSET}", Map.of());

        assertThat(mine(configuration)).isEqualTo("here");
        assertThatThrownBy(() -> configuration.read(
                        Set.of("theirs"), root -> root.get("theirs").text()))
                .hasMessageContaining("conclave.yaml:2: theirs: ${UNSET} is not set; export UNSET, or add it to");
    }

    @Test
    void shouldLayAFileOverTheOneThatItExtends() throws IOException {
        Files.writeString(folder.resolve("base.yaml"), "limits: {request_bytes: 10, request_agents: 5}\nlist: [a]");

        Configuration configuration = load("extends: base.yaml\nlimits: {request_agents: 7}\nlist: [b]", Map.of());

        assertThat(configuration.asWritten())
                .hasToString("{\"limits\":{\"request_bytes\":10,\"request_agents\":7},\"list\":[\"b\"]}");
        assertThat(configuration.files())
                .extracting(file -> file.getFileName().toString())
                .containsExactly("conclave.yaml", "base.yaml", "secrets.yaml");
    }

    @ParameterizedTest
    @CsvSource({"extends: conclave.yaml, makes a cycle", "extends: gone.yaml, gone.yaml does not exist"})
    void shouldRefuseABaseThatCannotBeUsed(String text, String message) {
        assertThatThrownBy(() -> load(text, Map.of())).hasMessageContaining(message);
    }

    @Test
    void shouldNameTheNearestSection() throws IOException {
        Configuration configuration = load("profile: {}", Map.of());

        assertThatThrownBy(() -> configuration.requireOnly(Set.of("profiles", "providers")))
                .hasMessageEndingWith("Did you mean 'profiles'?");
    }

    private static String mine(Configuration configuration) {
        return configuration.read(Set.of("mine"), root -> root.get("mine").text());
    }

    private Configuration load(String text, Map<String, String> environment) throws IOException {
        return Configuration.load(Files.writeString(folder.resolve("conclave.yaml"), text), environment);
    }
}
