package dev.conclave.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import dev.conclave.testing.TestTools;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(SharedServer.Resolver.class)
class DoctorTest {
    private static final InetAddress LOOPBACK = InetAddress.ofLiteral("127.0.0.1");
    private static final String GOOD_KEY = "made-up-good-key";

    @Test
    void shouldPassAFreshMachineAndLeaveNothingInTheHome() throws IOException {
        try (var user = new Installation("").with("DOCKER_HOST", TestTools.dockerHost())) {
            user.configure(
                    "profiles: {default: {sandbox: {image: '%s'}}, other: {sandbox: {image: conclave-test-absent}}}"
                            .formatted(TestTools.image()));

            List<String> lines = lines(user.conclave("doctor").succeeded());

            assertThat(lines)
                    .anyMatch(line -> line.startsWith("ok java 25"))
                    .anyMatch(line -> line.startsWith("ok backend docker engine"))
                    .anyMatch(line -> line.startsWith("ok backend bubblewrap"))
                    .anyMatch(line -> line.startsWith("ok sockets can be made"))
                    .anyMatch(line -> line.matches("warning image .* docker pull conclave-test-absent"))
                    .anyMatch(line -> line.matches("warning providers .* Export ANTHROPIC_API_KEY.*"))
                    .contains("ok image " + TestTools.image() + " is on the engine");
            assertThat(user.home().toFile().list()).containsExactly("conclave.yaml");
        }
    }

    @Test
    void shouldGiveTheFixForEachFault() throws IOException {
        HttpServer provider = providerThatKnowsOneKey();
        int closed;
        try (var free = new ServerSocket(0, 1, LOOPBACK)) {
            closed = free.getLocalPort();
        }
        try (var user = new Installation("")) {
            user.configure("""
                    server: {port: %1$d, socket_folder: conclave.yaml/sockets}
                    kafka: {bootstrap_servers: "127.0.0.1:%2$d"}
                    database: {url: "jdbc:postgresql://127.0.0.1:%2$d/db?password=made-up-password", user: me}
                    blobs: {s3: {endpoint: "http://127.0.0.1:%2$d", bucket: blobs, access_key: a, secret_key: made-up}}
                    e2b: {api_url: "http://127.0.0.1:%2$d"}
                    providers:
                      anthropic: {base_url: "http://127.0.0.1:%1$d", api_key: %3$s}
                      openai: {base_url: "http://127.0.0.1:%1$d/v1", api_key: %3$s}
                      stale: {api: openai, base_url: "http://127.0.0.1:%1$d/v1", api_key: made-up-stale-key}
                      away: {api: openai, base_url: "http://127.0.0.1:%2$d/v1"}
                    profiles: {default: {sandbox: {backend: docker}}}
                    """.formatted(provider.getAddress().getPort(), closed, GOOD_KEY));
            user.with("_JAVA_OPTIONS", "-Dconclave.worker=" + user.home());

            Command.Outcome outcome = user.conclave("doctor").exited(1);

            assertThat(List.of(
                            "failed worker .* Run 'make build'.*",
                            "failed port .* set server.port.*",
                            "failed sockets .* Set server.socket_folder.*",
                            "failed broker .* check kafka.bootstrap_servers.*",
                            "failed database .* check database.url.*",
                            "failed blobs .* check blobs.s3.endpoint.*",
                            "failed backend docker .* set DOCKER_HOST.*",
                            "warning backend e2b E2B_API_KEY is not set.*",
                            "ok provider anthropic .*",
                            "ok provider openai .*",
                            "failed provider stale .* refuses the key. Set providers.stale.api_key.*",
                            "failed provider away .* Check providers.away.base_url.*"))
                    .allSatisfy(expected -> assertThat(lines(outcome)).anyMatch(line -> line.matches(expected)));
            assertThat(outcome.out() + outcome.err()).doesNotContain("made-up");
        } finally {
            provider.stop(0);
        }
    }

    @Test
    void shouldAskARunningServerAndMissItsSocket(SharedServer server) throws IOException {
        var socket = server.user.home().resolve("run/sockets/bridge.sock");
        var aside = Files.move(socket, socket.resolveSibling("aside"));
        try {
            List<String> checks = server.user
                    .conclave("doctor", "--json")
                    .exited(1)
                    .json()
                    .path("checks")
                    .valueStream()
                    .map(check -> check.path("check").asString() + " "
                            + check.path("status").asString())
                    .toList();

            assertThat(checks)
                    .contains("server ok", "backend bubblewrap ok")
                    .containsSequence("sockets failed", "sockets ok");
        } finally {
            Files.move(aside, socket);
        }
    }

    @Test
    void shouldNameAFaultOfTheConfigurationAndPointOtherSystemsToCompose() throws IOException {
        try (var user = new Installation("monitoring: {prot: 1}")) {
            assertThat(user.conclave("doctor").exited(1).out())
                    .contains("monitoring.port: is required", "Did you mean 'port'?");

            user.with("_JAVA_OPTIONS", "-Dos.name=Darwin");
            assertThat(lines(user.conclave("doctor").exited(1)))
                    .singleElement()
                    .asString()
                    .contains("this is Darwin", "docker compose up");
            user.with("_JAVA_OPTIONS", "");
        }
    }

    private static HttpServer providerThatKnowsOneKey() throws IOException {
        HttpServer provider = HttpServer.create(new InetSocketAddress(LOOPBACK, 0), 0);
        provider.createContext("/v1/models", exchange -> {
            var headers = exchange.getRequestHeaders();
            boolean known = headers.containsKey("anthropic-version")
                    ? GOOD_KEY.equals(headers.getFirst("x-api-key"))
                    : ("Bearer " + GOOD_KEY).equals(headers.getFirst("Authorization"));
            exchange.sendResponseHeaders(known ? 200 : 401, -1);
            exchange.close();
        });
        provider.start();
        return provider;
    }

    private static List<String> lines(Command.Outcome outcome) {
        return outcome.out().lines().map(line -> line.replaceAll(" +", " ")).toList();
    }
}
