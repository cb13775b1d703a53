package dev.conclave.acceptance;

import dev.conclave.testing.TestTools;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.Map;
import tools.jackson.databind.JsonNode;

/** One server with {@code kafka.port} for the tests that play other teams. Its profile {@code wide} is closed to them. */
final class OpenServer implements AutoCloseable {
    /** A run file, as JSON, whose answer is 42. */
    static final String RUN = """
            {"task": "Count", "agents": [{"driver": "command", "command": ["echo", "42"]}]}""";

    /** Gives a test the server as a parameter. */
    static final class Resolver extends SharedParameter {
        Resolver() {
            super(OpenServer.class);
        }
    }

    final String broker;
    final Installation user;
    final Api api;

    OpenServer() throws IOException {
        int port;
        try (var free = new ServerSocket(0, 1, InetAddress.ofLiteral("127.0.0.1"))) {
            port = free.getLocalPort();
        }
        broker = "127.0.0.1:" + port;
        user = new Installation("""
                kafka: {port: %d, profiles: [default]}
                profiles:
                  default: {sandbox: {backend: bubblewrap}}
                  wide: {sandbox: {backend: bubblewrap}}
                """.formatted(port));
        user.conclave("start").succeeded();
        api = user.api();
    }

    String registry() {
        return api.base().resolve("/registry").toString();
    }

    /** Starts a program of another team's, which has the npm packages, no proxy and no telemetry. */
    Command program(String... line) {
        return new Command(
                List.of(line),
                Map.of(
                        "PATH", System.getenv("PATH"),
                        "HOME", user.folder().toString(),
                        "NODE_PATH", TestTools.nodeModules().toString(),
                        "REDOCLY_TELEMETRY", "off",
                        "REDOCLY_SUPPRESS_UPDATE_NOTICE", "true"),
                user.folder());
    }

    /** The run of a request that is on its way, once it has ended. */
    static JsonNode awaitRun(Api api, String id) {
        Waiting.patiently().until(() -> api.send("GET", "/runs/" + id, "").statusCode() == 200);
        return api.get("/runs/" + id + "?wait=150");
    }

    /** The body of a route outside the API, asked for with no token. */
    static String openRoute(Api api, String path) {
        try (HttpClient http =
                HttpClient.newBuilder().proxy(HttpClient.Builder.NO_PROXY).build()) {
            return http.sendAsync(
                            HttpRequest.newBuilder(api.base().resolve(path)).build(),
                            HttpResponse.BodyHandlers.ofString())
                    .join()
                    .body();
        }
    }

    static String resource(String name) {
        return TestTools.checkout()
                .resolve("acceptance/src/test/resources")
                .resolve(name)
                .toString();
    }

    @Override
    public void close() throws IOException {
        user.close();
    }
}
