package dev.conclave.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

/** Pause, revoke and freeze, from the command line to the agent's processes. */
@ExtendWith(SharedServer.Resolver.class)
class KillSwitchTest {
    private final SharedServer server;
    private final Api api;

    KillSwitchTest(SharedServer server) {
        this.server = server;
        this.api = server.api;
    }

    @ParameterizedTest
    @ValueSource(strings = {"docker", "bubblewrap"})
    void shouldStopTheProcessesAndTheClockWhilePaused(String profile) {
        var lastVisit = new AtomicReference<Instant>();
        var open = new AtomicBoolean();
        String gate = server.site.serve("/pause", exchange -> {
            lastVisit.set(Instant.now());
            exchange.sendResponseHeaders(open.get() ? 204 : 503, -1);
        });
        String id =
                api.submit(SharedServer.script(profile, "until curl -sf " + gate + "; do sleep 0.1; done; echo through")
                        + "timeout_seconds: 12");
        Waiting.patiently().until(() -> lastVisit.get() != null);

        server.user.conclave("pause", id).succeeded();

        // Silence for longer than the time-out shows both: nothing ran, and the time was not counted.
        Waiting.patiently().until(() -> lastVisit.get().plusSeconds(13).isBefore(Instant.now()));
        assertThat(api.get("/runs/" + id).path("status").asString()).isEqualTo("paused");
        open.set(true);
        server.user.conclave("resume", id).succeeded();
        assertThat(api.await(id).at("/result/final_answer").asString()).isEqualTo("through");
        List<JsonNode> switches = api.events(id, "type=control");
        assertThat(Api.texts(switches, "/control/action")).containsExactly("pause", "resume");
        assertThat(Api.texts(switches, "/control/actor")).containsOnly("admin");
    }

    @Test
    void shouldRevokeOneAgentAndCloseItsTunnel() {
        var cut = new AtomicBoolean();
        String endless = server.site.serve("/endless", exchange -> {
            exchange.sendResponseHeaders(200, 0);
            try {
                while (true) {
                    exchange.getResponseBody().write(new byte[1024]);
                }
            } finally {
                cut.set(true);
            }
        });
        String id = api.submit(SharedServer.script(
                        "bubblewrap",
                        "curl -s --proxytunnel " + endless + " | { head -c 1 >/dev/null; echo flowing; sleep 600; }")
                + "  - {name: other, driver: command, command: [echo, fine]}");
        api.awaitEvent(id, "type=message&agent=agent");

        server.user.conclave("revoke", id, "agent").succeeded();

        JsonNode run = api.await(id);
        assertThat(run.at("/agents/0/failure/kind").asString()).isEqualTo("revoked");
        assertThat(run.at("/result/final_answer").asString()).isEqualTo("fine");
        Waiting.patiently().untilTrue(cut);
        assertThat(api.awaitEvent(id, "type=egress.closed")
                        .at("/egress/bytes_in")
                        .asLong())
                .isPositive();
    }

    /** The agent gives up at the first refusal, and has less time than the freeze lasts. */
    @Test
    void shouldHoldARunningAgentOverAFreezeAndLetItGoOn() throws IOException {
        try (var user = new Installation("profiles: {bubblewrap: {sandbox: {backend: bubblewrap}}}")) {
            user.conclave("start").succeeded();
            String script = "echo asking; until [ -e go ]; do curl -sfo /dev/null $CONCLAVE_GATEWAY/policy || exit 1;"
                    + " [ $((SECONDS - ${last:-0})) -gt 8 ] && touch go; last=$SECONDS; sleep 0.2; done";
            String id = user.api().submit(SharedServer.script("bubblewrap", script) + "timeout_seconds: 10");
            user.api().awaitEvent(id, "type=message");

            user.api().send("POST", "/admin/freeze", "");
            Instant frozen = Instant.now();
            Waiting.patiently().until(() -> frozen.plusSeconds(12).isBefore(Instant.now()));
            assertThat(user.api().get("/runs/" + id).path("status").asString()).isEqualTo("running");
            user.api().send("POST", "/admin/unfreeze", "");

            assertThat(user.api().await(id).path("status").asString()).isEqualTo("succeeded");
        }
    }

    @Test
    @Tag("slow")
    void shouldHoldRunsWhileFrozenEvenOverARestart() throws IOException {
        try (var user = new Installation("profiles: {default: {}, bubblewrap: {sandbox: {backend: bubblewrap}}}")) {
            user.conclave("freeze", "--profile", "default").succeeded();
            user.conclave("stop").succeeded();
            user.conclave("start").succeeded();

            String held = user.api().submit("{task: held, agents: [{name: a, driver: command, command: [cat]}]}");

            assertThat(user.api().answer(SharedServer.script("bubblewrap", "echo not frozen")))
                    .isEqualTo("not frozen");
            assertThat(user.api().get("/runs/" + held).path("status").asString())
                    .isEqualTo("queued");
            user.conclave("unfreeze", "--profile", "default").succeeded();
            assertThat(user.api().await(held).at("/result/final_answer").asString())
                    .isEqualTo("held");
            assertThat(Api.texts(user.api().events("_system", "type=control"), "/control/action"))
                    .containsExactly("freeze", "unfreeze");
        }
    }
}
