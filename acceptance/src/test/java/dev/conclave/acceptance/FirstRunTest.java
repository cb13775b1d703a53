package dev.conclave.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import tools.jackson.databind.JsonNode;

/** The life of one home on a machine with no engine and no key. Each step builds on the one before. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class FirstRunTest {
    private static Installation user;
    private static String runId;

    @BeforeAll
    static void install() throws IOException {
        user = new Installation("");
    }

    @AfterAll
    static void remove() throws IOException {
        user.close();
    }

    @Test
    @Order(1)
    void shouldVoteOnTheHelloExampleInBubblewrap() throws IOException {
        Command.Outcome outcome =
                user.conclave("run", Installation.example("hello.yaml")).succeeded();

        assertThat(outcome.out()).contains("42", "strong", "orders.example.test");
        assertThat(outcome.err())
                .contains("by-awk", "by-shell", "by-counting", "orders.example.test")
                .containsOnlyOnce("Using bubblewrap");
        runId = user.conclave("runs", "--json")
                .succeeded()
                .json()
                .at("/runs/0/id")
                .asString();
        JsonNode run = user.api().await(runId);
        assertThat(Api.texts(run.path("agents"), "/answer")).containsExactly("42", "42", "42");
        assertThat(Api.texts(run.path("agents"), "/backend")).containsOnly("bubblewrap");
        assertThat(Api.texts(run.path("agents"), "/sandbox_id")).doesNotHaveDuplicates();
        assertThat(Api.texts(run.path("denied_hosts"), "")).containsExactly("orders.example.test");
    }

    @Test
    @Order(2)
    void shouldKeepTheHomeToOneServerAndItsOwner() throws IOException {
        assertThat(user.conclave("serve").exited(3).err()).contains("Another server holds");
        assertThat(Files.getPosixFilePermissions(user.home().resolve("admin.token")))
                .isEqualTo(PosixFilePermissions.fromString("rw-------"));
        assertThat(new Api(user.api().base(), "wrong").send("GET", "/runs", "").statusCode())
                .isEqualTo(401);
        assertThat(user.conclave("status").succeeded().out()).contains("bubblewrap", "docker");
    }

    @Test
    @Order(3)
    void shouldGiveEarlierRunsWholeAfterARestart() throws IOException {
        String shown = user.conclave("show", runId, "--json").succeeded().out();
        String transcript = user.conclave("logs", runId).succeeded().out();
        List<JsonNode> trail = user.api().events(runId, "");
        ProcessHandle server = user.serverProcess();

        user.conclave("stop").succeeded();

        assertThat(isRunning(server)).isFalse();
        assertThat(user.conclave("show", runId, "--json").succeeded().out()).isEqualTo(shown);
        assertThat(user.conclave("logs", runId).succeeded().out())
                .isEqualTo(transcript)
                .contains("No newer orders");
        assertThat(user.api().events(runId, "")).isEqualTo(trail);
        assertThat(trail.stream().map(row -> row.path("seq").asInt()))
                .containsExactlyElementsOf(
                        IntStream.rangeClosed(1, trail.size()).boxed().toList());
    }

    @Test
    @Order(4)
    void shouldRestartAnIdleServerWhoseConfigurationChanged() throws IOException {
        long before = user.serverProcess().pid();
        user.configure("limits: {request_agents: 2}");

        assertThat(user.conclave("run", Installation.example("hello.yaml"))
                        .exited(2)
                        .err())
                .contains("limits.request_agents");
        assertThat(user.serverProcess().pid()).isNotEqualTo(before);
    }

    @Test
    @Order(5)
    void shouldLeaveNothingRunningWhenKilledAndThenRetryItsAgents() throws IOException {
        String page;
        try (var site = new Site()) {
            var open = new AtomicBoolean();
            page = site.serve("/gate", exchange -> exchange.sendResponseHeaders(open.get() ? 204 : 503, -1));
            user.configure("""
                    gateway: {hosts: {%s: 127.0.0.1}}
                    profiles: {bubblewrap: {network: {allow: ['%s'], allow_private: [127.0.0.1/32]}}, default: {}}
                    """.formatted(SharedServer.SITE_HOST, site.authority()));
            user.conclave("start").succeeded();
            String id = user.api()
                    .submit(SharedServer.script(
                            "bubblewrap", "until curl -sf " + page + "; do sleep 0.2; done; echo through"));
            user.api().awaitEvent(id, "type=egress");
            List<ProcessHandle> children = user.serverProcess().descendants().toList();

            user.serverProcess().destroyForcibly();

            Waiting.patiently()
                    .untilAsserted(() -> assertThat(children).isNotEmpty().noneMatch(FirstRunTest::isRunning));
            open.set(true);
            user.conclave("start").succeeded();
            JsonNode run = user.api().await(id);
            assertThat(run.at("/result/final_answer").asString()).isEqualTo("through");
            assertThat(run.at("/agents/0/attempt").asInt()).isEqualTo(2);
        }
    }

    @Test
    @Order(6)
    void shouldCancelRunsAndRemoveSandboxesOnStop() throws IOException {
        String id = user.api().submit(SharedServer.script("bubblewrap", "echo working; sleep 600"));
        user.api().awaitEvent(id, "type=message");
        List<ProcessHandle> children = user.serverProcess().descendants().toList();

        user.conclave("stop").succeeded();

        assertThat(children).isNotEmpty().noneMatch(FirstRunTest::isRunning);
        Command server = user.launch("serve", "--idle-exit", "5");
        server.awaitProgress("Serving at");
        assertThat(user.api().get("/runs/" + id).path("status").asString()).isEqualTo("cancelled");
        assertThat(server.await().succeeded().err()).contains("Stopping");
        assertThat(user.home().resolve("server.json")).doesNotExist();
    }

    /** A process that nobody has reaped yet is alive, but has no command. */
    private static boolean isRunning(ProcessHandle process) {
        return process.isAlive() && process.info().command().isPresent();
    }
}
