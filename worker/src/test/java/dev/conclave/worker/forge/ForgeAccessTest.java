package dev.conclave.worker.forge;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpServer;
import dev.conclave.worker.agent.Timing;
import dev.conclave.worker.agent.WorkerEnvironment;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ForgeAccessTest {
    @TempDir
    Path root;

    private HttpServer gateway;
    private final List<String> requests = new CopyOnWriteArrayList<>();
    private final AtomicInteger hangUps = new AtomicInteger();
    private Duration patience = Duration.ofSeconds(30);
    private int status = 200;
    private String setup = """
            forge.example.test
            https://forge.example.test/ http://forge.example.test/
            git@forge.example.test: http://forge.example.test/
            """;

    @BeforeEach
    void startGateway() throws IOException {
        gateway = HttpServer.create(new InetSocketAddress(InetAddress.ofLiteral("127.0.0.1"), 0), 0);
        gateway.createContext("/", exchange -> {
            requests.add(exchange.getRequestHeaders().getFirst("Host") + " " + exchange.getRequestURI());
            if (hangUps.getAndDecrement() > 0) {
                exchange.close();
                return;
            }
            byte[] body =
                    (exchange.getRequestURI().getPath().equals("/git/setup") ? setup : "{\"id\":7}").getBytes(UTF_8);
            exchange.sendResponseHeaders(status, body.length);
            exchange.getResponseBody().write(body);
            exchange.close();
        });
        gateway.start();
    }

    @AfterEach
    void stopGateway() {
        gateway.stop(0);
    }

    @ParameterizedTest
    @ValueSource(strings = {"https://forge.example.test/acme/lib.git", "git@forge.example.test:acme/lib.git"})
    void shouldTurnOtherAddressesOnTheForgeIntoItsOwn(String address) throws Exception {
        try (ForgeAccess forge = open("state")) {
            assertThat(run(forge, "git", "ls-remote", "--get-url", address))
                    .isEqualTo(forge.remoteUrl("acme/lib"))
                    .isEqualTo("http://forge.example.test/acme/lib.git");
        }
    }

    @Test
    void shouldKeepSettingsThatAreThereAndAddItsOwnOnce() throws Exception {
        Path file = Files.createDirectories(root.resolve(".config/git")).resolve("config");
        Files.writeString(file, "[user]\n\tname = Kept\n");

        open("first").close();
        open("second").close();

        assertThat(Files.readString(file)).contains("name = Kept").containsOnlyOnce("locksverify");
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 120})
    void shouldLeadGhToTheRelayHoweverLongTheStatePathIs(int length) throws Exception {
        try (ForgeAccess forge = open("s".repeat(length))) {
            assertThat(run(forge, "gh", "api", "repos/acme/shop")).isEqualTo("{\"id\":7}");
            assertThat(requests).contains("forge.example.test /api/v3/repos/acme/shop");
        }
    }

    @Test
    void shouldAskAgainWhenTheGatewayDiesBeforeItAnswers() throws Exception {
        hangUps.set(2);

        try (ForgeAccess forge = open("state")) {
            assertThat(forge.environment()).containsEntry("GH_HOST", "forge.example.test");
        }
        assertThat(requests).hasSize(3);
    }

    @Test
    void shouldPassOnWhyTheGatewayKeepsRefusing() {
        patience = Duration.ofMillis(100);
        status = 503;
        setup = "The gateway is frozen";

        assertThatThrownBy(() -> open("state")).hasMessageContaining("The gateway is frozen");
    }

    private ForgeAccess open(String state) throws IOException, InterruptedException {
        return ForgeAccess.open(
                new WorkerEnvironment(root, "token", root, root.resolve(state), inherited()),
                gateway.getAddress().getPort(),
                new Timing(Duration.ZERO, Duration.ZERO, patience));
    }

    private Map<String, String> inherited() {
        String relay = "http://127.0.0.1:" + gateway.getAddress().getPort();
        return Map.of(
                "HOME", root.toString(), "PATH", System.getenv("PATH"), "http_proxy", relay, "https_proxy", relay);
    }

    private String run(ForgeAccess forge, String... command) throws Exception {
        var builder = new ProcessBuilder(command).directory(root.toFile()).redirectErrorStream(true);
        builder.environment().clear();
        builder.environment().putAll(inherited());
        builder.environment().putAll(forge.environment());
        return new String(builder.start().getInputStream().readAllBytes(), UTF_8).strip();
    }
}
