package dev.conclave.acceptance;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.kit.text.Json;
import dev.conclave.kit.tokens.Tokens;
import dev.conclave.testing.TestTools;
import dev.conclave.testing.models.Reply;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpResponse;
import java.net.http.WebSocket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

/** Two runners on one server, each with a run that has left a file, a long message, a denied host and a model call. */
@ExtendWith(SharedServer.Resolver.class)
class AccessTest {
    private static final String SCRIPT = """
            echo "the file of $CONCLAVE_RUN" > "$CONCLAVE_OUT/file.txt"
            curl -s "http://$CONCLAVE_RUN.example.test/" > /dev/null
            curl -s "$CONCLAVE_GATEWAY/v1/messages" -H 'content-type: application/json' > /dev/null \\
              -d '{"model": "claude-x", "max_tokens": 10, "messages": [{"role": "user", "content": "hi"}]}'
            printf "$CONCLAVE_RUN %070000d\\n" 0
            echo done""";

    private static SharedServer server;
    private static Api ann;
    private static Api bob;
    private static JsonNode annsRun;

    @BeforeAll
    static void runAsEach(SharedServer shared) {
        server = shared;
        server.provider.script(_ -> Reply.text("hello"));
        ann = holder("ann");
        bob = holder("bob");
        ann.submit("id: anns\n" + SharedServer.script("bubblewrap", SCRIPT));
        bob.run("id: bobs\n" + SharedServer.script("bubblewrap", SCRIPT));
        annsRun = ann.await("anns");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "/runs?limit=1000",
                "/audit/events?limit=1000",
                "/audit/events?q=example.test",
                "/audit/export?format=csv",
                "/audit/export?format=ndjson",
                "/audit/domains?limit=1000",
                "/audit/costs?by=run"
            })
    void shouldAnswerARunnerFromItsOwnRunsAlone(String query) {
        assertThat(bob.text(query)).contains("bobs").doesNotContain("anns", "_system");
        assertThat(ann.text(query)).contains("anns").doesNotContain("bobs", "_system");
    }

    @ParameterizedTest
    @ValueSource(strings = {"events?", "export?", "export?format=bundle&", "domains?", "costs?", "verify?"})
    void shouldLetARunnerNameOnlyItsOwnRun(String route) {
        assertThat(List.of("run_id=bobs", "run_id=anns", "run%5Fid=anns", "run_id=bobs&run_id=anns", "run_id=_system"))
                .map(query -> status(bob, "/audit/" + route + query))
                .containsExactly(200, 404, 404, 404, 404);
        assertThat(status(bob, "/audit/" + route + "owner=ann")).isIn(400, 403);
    }

    @Test
    void shouldLetAnAdminAskByOwner() {
        assertThat(server.api.get("/audit/costs?owner=ann").path("costs").findValuesAsString("run_id"))
                .containsExactly("anns");
    }

    @Test
    void shouldServeABlobOnlyToTheOwnerOfItsRun() {
        String inTheRunObject = Tokens.sha256("the file of anns\n");
        String onlyInTheTrail = ann.awaitEvent("anns", "type=message&q=message-")
                .at("/artifacts/0/sha256")
                .asString();
        assertThat(annsRun.at("/agents/0/artifacts").findValuesAsString("sha256"))
                .contains(inTheRunObject)
                .doesNotContain(onlyInTheTrail);

        assertThat(List.of(inTheRunObject, onlyInTheTrail)).allSatisfy(sha256 -> {
            assertThat(ann.text("/artifacts/" + sha256)).contains("anns");
            assertThat(status(bob, "/artifacts/" + sha256)).isEqualTo(404);
            assertThat(bob.get("/audit/events?blob=" + sha256).path("events")).isEmpty();
        });
    }

    @Test
    void shouldShowARunnerOnlyItsOwnSandboxesAndRecordWhoStoppedOne() {
        Api cy = holder("cy");
        String id = cy.submit(SharedServer.script("bubblewrap", "sleep 600"));
        Waiting.patiently().until(() -> Api.texts(cy.liveAttempts(), "/run_id").contains(id));

        assertThat(bob.text("/status")).doesNotContain(id);
        assertThat(bob.send("POST", "/runs/" + id + "/cancel", "").statusCode()).isEqualTo(404);
        cy.send("POST", "/runs/" + id + "/cancel", "");

        assertThat(cy.await(id).path("status").asString()).isEqualTo("cancelled");
        assertThat(Api.texts(cy.events(id, "type=control"), "/control/actor")).containsExactly("cy");
    }

    @Test
    void shouldEndTheCommandAndTheTerminalOfARevokedToken() {
        Api flo = holder("flo");
        String id = flo.submit(
                "{task: t, profile: bubblewrap, agents: [{name: a, driver: shell, options: {detach: true}}]}");
        String agent = "/runs/" + id + "/agents/a";
        flo.awaitEvent(id, "type=agent.started");
        var closed = new CompletableFuture<Void>();
        try (HttpClient http = HttpClient.newHttpClient()) {
            var command = CompletableFuture.supplyAsync(
                    () -> flo.send("POST", agent + "/exec", "{command: [sleep, '600']}"), Thread::startVirtualThread);
            flo.awaitEvent(id, "type=control");
            WebSocket terminal = http.newWebSocketBuilder()
                    .header("Authorization", "Bearer " + flo.token())
                    .buildAsync(
                            URI.create("ws://" + flo.base().getAuthority() + "/api/v1" + agent + "/terminal"),
                            new WebSocket.Listener() {
                                @Override
                                public CompletionStage<?> onClose(WebSocket socket, int code, String reason) {
                                    closed.complete(null);
                                    return closed;
                                }
                            })
                    .join();
            try {
                assertThat(List.of(command, closed)).noneMatch(Future::isDone);

                server.api.send("POST", "/tokens/flo/revoke", "");

                assertThat(closed).succeedsWithin(Duration.ofMinutes(1));
                assertThat(command.join().body()).contains("\"ending\":\"broken\"");
                assertThat(server.api.get("/runs/" + id).path("status").asString())
                        .isEqualTo("running");
            } finally {
                terminal.abort();
                server.api.send("POST", "/runs/" + id + "/cancel", "");
            }
        }
    }

    @Test
    void shouldMakeUseAndRevokeATokenByCommand() throws Exception {
        Installation user = server.user;
        String token = user.conclave(
                        "token",
                        "create",
                        "nightly",
                        "--role",
                        "runner",
                        "--profile",
                        "bubblewrap",
                        "--expires-in",
                        "2d")
                .succeeded()
                .out()
                .strip();
        String file = user.write("nightly.yaml", SharedServer.script("bubblewrap", "echo 42"))
                .toString();

        assertThat(as(token, "token", "whoami").succeeded().out()).startsWith("nightly: runner on bubblewrap until 20");
        assertThat(as(token, "run", file).succeeded().out()).contains("42");
        user.conclave("token", "revoke", "nightly").succeeded();

        assertThat(as(token, "run", file).exited(2).err()).contains("revoked");
        assertThat(user.conclave("token", "list").succeeded().out())
                .containsPattern("nightly +nightly +runner +bubblewrap +revoked");
        Waiting.patiently()
                .untilAsserted(() -> assertThat(Api.texts(server.api.events("_system", "q=nightly"), "/control/action"))
                        .containsExactly("create_token", "revoke_token"));
        assertThat(user.home().resolve("server.log")).content(UTF_8).doesNotContain(token);
    }

    @Test
    void shouldShowEachRoleItsOwnConsole() {
        assertThat(ConsoleTest.browse(server.user, server.api, "roles.mjs")
                        .succeeded()
                        .out())
                .contains("# fail 0", "# skipped 0")
                .doesNotContain("# pass 0");
    }

    /** A colleague's command, from a home of their own. */
    private static Command.Outcome as(String token, String... arguments) {
        Path folder = server.user.folder();
        var environment = Map.of(
                "PATH",
                "/usr/bin:/bin",
                "HOME",
                folder.resolve("colleague").toString(),
                "JAVA_HOME",
                System.getProperty("java.home"),
                "CONCLAVE_JAVA_OPTIONS",
                "-XX:TieredStopAtLevel=1",
                "CONCLAVE_URL",
                server.api.base().toString(),
                "CONCLAVE_TOKEN",
                token);
        String launcher = TestTools.checkout().resolve("bin/conclave").toString();
        return new Command(
                        Stream.concat(Stream.of(launcher), Stream.of(arguments)).toList(), environment, folder)
                .await();
    }

    private static Api holder(String name) {
        HttpResponse<String> made =
                server.api.send("POST", "/tokens", "{name: %s, role: runner, profiles: [bubblewrap]}".formatted(name));
        assertThat(made.statusCode()).as(made.body()).isEqualTo(201);
        return new Api(
                server.api.base(),
                Json.MAPPER.readTree(made.body()).path("token").asString());
    }

    private static int status(Api api, String path) {
        return api.send("GET", path, "").statusCode();
    }
}
