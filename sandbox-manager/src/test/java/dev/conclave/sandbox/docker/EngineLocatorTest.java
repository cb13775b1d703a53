package dev.conclave.sandbox.docker;

import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.kit.tokens.Tokens;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Plain files stand for the sockets: nothing connects to them. */
class EngineLocatorTest {
    @TempDir
    Path home;

    @Test
    void shouldPreferTheVariableToTheContextAndThatToTheUsualSocket() throws IOException {
        file("usual.sock", "");
        useContext("rootless", "unix://" + file("own.sock", ""));

        assertThat(address(Map.of("DOCKER_HOST", "unix:///named"))).isEqualTo("unix:///named");
        assertThat(address(Map.of("DOCKER_HOST", ""))).endsWith("/own.sock");
        assertThat(address(Map.of("DOCKER_CONTEXT", "default"))).endsWith("/usual.sock");
    }

    @ParameterizedTest
    @ValueSource(strings = {"docker.sock", "podman/podman.sock"})
    void shouldFindARootlessEngineThatHasNoContext(String socket) throws IOException {
        Map<String, String> session =
                Map.of("XDG_RUNTIME_DIR", home.resolve("run").toString());
        assertThat(address(session)).endsWith("/usual.sock");

        Path started = file("run/" + socket, "");

        assertThat(address(session)).isEqualTo("unix://" + started);
    }

    @Test
    void shouldPassOverAContextWhoseEngineIsStoppedOrOnAnotherMachine() throws IOException {
        useContext("stopped", "unix://" + home.resolve("absent.sock"));
        assertThat(address(Map.of())).endsWith("/usual.sock");
        useContext("remote", "ssh://builder.invalid");
        assertThat(address(Map.of())).endsWith("/usual.sock");
        useContext("desktop-linux", "unix://" + file("desktop.sock", ""));
        assertThat(address(Map.of())).endsWith("/usual.sock");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "{", "[]", "{\"currentContext\": {}}", "{\"currentContext\": \"../../gone\"}"})
    void shouldOverlookAClientsFileThatNamesNoContext(String content) throws IOException {
        file(".docker/config.json", content);

        assertThat(address(Map.of())).endsWith("/usual.sock");
    }

    private String address(Map<String, String> variables) {
        var environment = new HashMap<>(variables);
        environment.put("HOME", home.toString());
        return new EngineLocator(environment, home.resolve("usual.sock")).address();
    }

    private void useContext(String name, String host) throws IOException {
        file(".docker/config.json", "{\"auths\": {}, \"currentContext\": \"" + name + "\"}");
        file(".docker/contexts/meta/" + Tokens.sha256(name) + "/meta.json", """
                {"Name":"%s","Metadata":{},"Endpoints":{"docker":{"Host":"%s","SkipTLSVerify":false}}}""".formatted(name, host));
    }

    private Path file(String name, String content) throws IOException {
        Files.createDirectories(home.resolve(name).getParent());
        return Files.writeString(home.resolve(name), content);
    }
}
