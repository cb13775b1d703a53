package dev.conclave.runapi;

import static dev.conclave.runapi.Holder.assertRefused;
import static dev.conclave.runapi.Stage.json;
import static dev.conclave.runapi.Stage.soon;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.conclave.kit.database.Database;
import dev.conclave.kit.tokens.Tokens;
import dev.conclave.runapi.access.OpenRequests;
import dev.conclave.schemas.Control;
import dev.conclave.schemas.Event;
import dev.conclave.schemas.RunRequest;
import dev.conclave.schemas.Topics;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.time.Clock;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.context.ConfigurableApplicationContext;
import tools.jackson.databind.JsonNode;

/** The life of a token, on two instances that share a database. */
@Timeout(90)
@Tag("server")
class TokensTest {
    private static final AtomicLong SECONDS_AHEAD = new AtomicLong();
    private static final Clock CLOCK =
            ((InstantSource) () -> Instant.now().plusSeconds(SECONDS_AHEAD.get())).withZone(ZoneOffset.UTC);

    private static Stage stage;
    private static SilentAudit audit;
    private static ConfigurableApplicationContext second;
    private static Holder admin;

    @BeforeAll
    static void start() throws Exception {
        audit = new SilentAudit();
        stage = new Stage("{kafka: {run_as: feed}, profiles: {default: {}, batch: {}}}", CLOCK);
        stage.auditUrl = audit.url();
        stage.start();
        second = stage.startOnNode("second");
        stage.keepOthersAlive();
        soon().until(second.getBean(ServerState.class)::isHealthy);
        admin = Holder.admin(stage);
    }

    @AfterAll
    static void stop() throws Exception {
        second.close();
        stage.close();
        audit.close();
    }

    @Test
    void shouldShowASecretOnceAndRecordWhoMadeAndRevokedIt() {
        Holder boss = admin.create("name: boss, role: admin");
        Holder ci = boss.create("name: ci, role: runner, profiles: [batch]");

        assertThat(ci.json("/whoami")).hasToString("{\"id\":\"ci\",\"role\":\"runner\",\"profiles\":[\"batch\"]}");
        assertThat(admin.json("/whoami").path("profiles")).hasToString("[\"default\",\"batch\"]");
        assertThat(listed("ci").propertyNames()).contains("last_used_at").doesNotContain("token", "sha256");
        assertThat(stage.context
                        .getBean(Database.class)
                        .jdbc()
                        .sql("select tokens::text from tokens where id = 'ci'")
                        .query(String.class)
                        .single())
                .contains(Tokens.sha256(ci.token()))
                .doesNotContain(ci.token().substring(10));

        admin.post("/tokens/ci/revoke", "");
        JsonNode again = json(boss.post("/tokens/ci/revoke", ""));
        admin.post("/tokens/boss/revoke", "");

        assertThat(List.of("status", "created_by", "revoked_by"))
                .map(field -> again.path(field).asString())
                .containsExactly("revoked", "boss", "admin");
        assertRefused(ci.get("/whoami"), 401, "The token 'ci' is revoked.");
        soon().until(() -> controlsOn("boss").size() == 2);
        assertThat(controlsOn("ci"))
                .extracting("action", "actor", "changes")
                .containsExactly(
                        tuple(
                                "create_token",
                                "boss",
                                "{\"role\":{\"to\":\"runner\"},\"profiles\":{\"to\":[\"batch\"]}}"),
                        tuple("revoke_token", "admin", null));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {role: admin}                                   | name: is required
            {name: x}                                       | role: is required
            {name: x, role: root}                           | role: 'root' is not known
            {name: Admin, role: admin}                      | is reserved
            {name: kafka, role: runner}                     | is reserved
            {name: ci.2, role: runner}                      | not a valid name
            {name: "https://a.example#b", role: runner}     | not a valid name
            {name: x, role: runner, profiles: []}           | must name at least one of: default, batch
            {name: x, role: runner, profiles: [bath]}       | batch
            {name: x, role: auditor, profiles: [batch]}     | has no effect
            {name: x, role: runner, expires_in_seconds: 0}  | expires_in_seconds: must be
            {name: x, role: runner, expires: 1}             | expires: is not a known key
            """)
    void shouldRefuseAFaultyOrder(String body, String fault) {
        assertRefused(admin.post("/tokens", body), 400, fault);
    }

    @Test
    void shouldSayWhatCannotBeRevoked() {
        assertRefused(admin.post("/tokens/admin/revoke", ""), 400, "admin.token");
        assertRefused(admin.post("/tokens/nobody/revoke", ""), 404, "No token is named 'nobody'");
    }

    @Test
    void shouldGiveANameToOnlyOneOfThoseWhoAskAtOnce() {
        List<Holder> admins = List.of(admin, admin.at(second));

        assertThat(IntStream.range(0, 6)
                        .parallel()
                        .mapToObj(i -> admins.get(i % 2).post("/tokens", "{name: wanted, role: auditor}"))
                        .map(HttpResponse::statusCode))
                .containsOnly(201, 409)
                .containsOnlyOnce(201);
    }

    @Test
    void shouldNotTakeANewTokenForTheOldOneOfItsName() {
        assertThat(json(admin.create("name: sam, role: runner").submit("first-sams"))
                        .path("started_by")
                        .asString())
                .isEqualTo("sam");
        admin.post("/tokens/sam/revoke", "");

        Holder successor = admin.create("name: sam, role: runner");

        assertThat(json(successor.submit("next-sams")).path("started_by").asString())
                .isEqualTo("sam.2");
        assertThat(successor.json("/runs").findValuesAsString("id")).containsExactly("next-sams");
        assertRefused(successor.get("/runs/first-sams"), 404, "no run");
    }

    @Test
    void shouldEndWhatARevokedTokenHasOpenOnAnotherInstance() throws Exception {
        Holder leaver = admin.create("name: leaver, role: runner").at(second);
        leaver.submit("left");
        var wait = stage.http.sendAsync(
                leaver.request("/api/v1/runs/left?wait=3600").build(), HttpResponse.BodyHandlers.ofString());
        OpenRequests calls = second.getBean(OpenRequests.class);
        soon().until(() -> calls.quietFor().isZero());
        Iterator<String> stream = follow(leaver, "left");

        admin.post("/tokens/leaver/revoke", "");

        assertRefused(leaver.get("/runs/left"), 401, "revoked");
        assertThat(stream).isExhausted();
        assertRefused(wait.join(), 401, "revoked");
        assertThat(admin.json("/runs/left").has("finished_at")).isFalse();
    }

    @Test
    void shouldEndATokenAndItsStreamWhenItExpires() throws Exception {
        Holder guest = admin.create("name: guest, role: runner, expires_in_seconds: 600");
        guest.submit("visit");
        Iterator<String> stream = follow(guest, "visit");
        SECONDS_AHEAD.set(600);
        try {
            assertRefused(guest.get("/whoami"), 401, "The token 'guest' is expired.");
            assertThat(stream).isExhausted();
            assertThat(listed("guest").path("status").asString()).isEqualTo("expired");
            assertThat(admin.create("name: guest, role: auditor")
                            .json("/whoami")
                            .path("id")
                            .asString())
                    .isEqualTo("guest.2");
        } finally {
            SECONDS_AHEAD.set(0);
        }
    }

    @Test
    void shouldRunKafkasRequestsAsTheNamedTokenWhileItLasts() {
        assertThat(refusalOf("too-early", "batch")).contains("conclave token create feed");
        Holder feed = admin.create("name: feed, role: runner, profiles: [batch]");

        request("fed", "batch");
        assertThat(refusalOf("too-wide", "default")).contains("'default' is not given to feed; use one of: batch");
        assertThat(feed.json("/runs").findValuesAsString("id")).containsExactly("too-wide", "fed");
        assertThat(List.of("started_by", "owner"))
                .map(field -> feed.json("/runs/fed").path(field).asString())
                .containsExactly("kafka", "feed");

        admin.post("/tokens/feed/revoke", "");
        request("fed", "batch");
        assertThat(refusalOf("too-late", "batch")).contains("no active runner or admin token");
        admin.create("name: feed, role: auditor");
        assertThat(refusalOf("only-reads", "batch")).contains("no active runner or admin token");
        assertThat(stage.platform.probeDeadLetters().all()).isEmpty();
    }

    private static void request(String id, String profile) {
        stage.platform.publish(
                Topics.RUN_REQUESTS,
                "k",
                new RunRequest(id, "{task: t, agents: [{model: m}], profile: " + profile + "}"));
    }

    private static String refusalOf(String id, String profile) {
        request(id, profile);
        return stage.event(id, "run.rejected").getRunRejected().getReason().toString();
    }

    private static Iterator<String> follow(Holder holder, String run) throws IOException, InterruptedException {
        Iterator<String> lines = stage.http
                .send(holder.request("/api/v1/runs/" + run + "/events").build(), HttpResponse.BodyHandlers.ofLines())
                .body()
                .iterator();
        assertThat(lines.next()).isEqualTo(SilentAudit.LINE);
        return lines;
    }

    private static JsonNode listed(String id) {
        return admin.json("/tokens")
                .path("tokens")
                .valueStream()
                .filter(token -> token.path("id").asString().equals(id))
                .findFirst()
                .orElseThrow();
    }

    private static List<Control> controlsOn(String token) {
        return stage.events.all().stream()
                .map(Event::getControl)
                .filter(Objects::nonNull)
                .filter(control -> token.equals(control.getSubject()))
                .toList();
    }
}
