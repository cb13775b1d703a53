package dev.conclave.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.testing.PrivateEngine;
import dev.conclave.testing.TestS3;
import dev.conclave.testing.forge.HostedRepository;
import dev.conclave.testing.forge.TestForge;
import dev.conclave.testing.models.Reply;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInfo;
import org.junit.jupiter.api.Timeout;
import tools.jackson.databind.JsonNode;

/**
 * Two of every service on one broker, one Postgres and one bucket. The node {@code large} has 13 slots, and {@code
 * small} has 11 and no bubblewrap. So of four agents, one goes to {@code small}.
 */
@Timeout(value = 6, unit = TimeUnit.MINUTES)
class SeveralNodesTest {
    private static Deployment deployment;
    private static TestForge forge;
    private static TestS3 bucket;
    private static PrivateEngine smallEngine;
    private static Member small;
    private static Member secondCentre;
    private static Api first;
    private static Api second;

    @BeforeAll
    static void start() throws Exception {
        deployment = new Deployment();
        forge = TestForge.start(deployment.folder.resolve("forge"));
        bucket = TestS3.start();
        String blobs = bucket.configuration();
        deployment.add("first", "first", blobs, "run-api", "audit-service", "synthesis-service");
        secondCentre = deployment.add("second", "second", blobs, "run-api", "audit-service", "synthesis-service");
        addNode("large", 13, blobs);
        small = addNode("small", 11, blobs);
        smallEngine = deployment.engines.getLast();
        Path broken = small.user.write("bwrap", "#!/bin/sh\necho no namespaces here; exit 1\n");
        Files.setPosixFilePermissions(broken, PosixFilePermissions.fromString("rwxr-xr-x"));
        small.user.with("PATH", broken.getParent() + ":/usr/bin:/bin");
        deployment.start();
        first = deployment.api();
        second = secondCentre.user.api();
        awaitEveryService();
    }

    @AfterAll
    static void stop() throws Exception {
        try {
            deployment.close();
        } finally {
            forge.close();
            bucket.close();
        }
    }

    @AfterEach
    void leaveNothing() throws IOException {
        deployment.mendLinks();
        Leftovers.assertNone(deployment);
        awaitEveryService();
    }

    @Test
    @Tag("slow")
    void shouldSpreadTwentyAgentsByFreeSlotsAndStreamThemFromEitherInstance() throws IOException {
        CountingRun run = CountingRun.begin(deployment, 20, ":", "");
        List<CompletableFuture<List<String>>> streams =
                List.of(EventStreams.follow(first, run.id), EventStreams.follow(second, run.id));

        assertThat(agentsOn("large", run)).hasSize(11);
        assertThat(agentsOn("small", run)).hasSize(9);
        assertThat(Api.texts(second.get("/runs/" + run.id).path("agents"), "/sandbox_id"))
                .filteredOn(smallEngine.containers()::contains)
                .hasSize(9);

        run.assertUnharmed();
        List<String> trail = Api.texts(second.events(run.id, ""), "/id");
        streams.forEach(stream -> assertThat(stream.join()).isEqualTo(trail));
    }

    @Test
    @Tag("slow")
    void shouldLetADrainedManagerFinishItsAgentsAndGiveItNoMore() throws IOException {
        CountingRun before = CountingRun.begin(deployment, 1, ":", "");
        assertThat(agentsOn("large", before)).hasSize(1);

        post(second, "/admin/managers/large/drain");
        try {
            CountingRun after = CountingRun.begin(deployment, 2, ":", "");
            assertThat(agentsOn("small", after)).hasSize(2);
            before.assertUnharmed();
            Chaos.eventually()
                    .until(() -> first.get("/status").at("/drained/0/attempts").asInt(-1) == 0);

            // The upload, the prepared base, the patch and its download each pass through another process.
            assertThat(patchOfARunOnAnUpload()).contains("+changed");
            after.assertUnharmed();
        } finally {
            post(first, "/admin/managers/large/undrain");
        }
    }

    @Test
    @Tag("slow")
    void shouldGiveATaskOnlyToAManagerWithItsBackend() throws IOException {
        CountingRun run = CountingRun.begin(deployment, 4, ":", "profile: bubblewrap");

        assertThat(agentsOn("large", run)).hasSize(4);

        run.assertUnharmed();
    }

    @Test
    void shouldHoldFreezeRevocationAndBudgetAtBothGateways() throws IOException {
        CountingRun run = CountingRun.begin(deployment, 4, CountingRun.SPEND, "max_cost_usd: 0.60");
        List<String> agents = List.of("a1", "a2", "a3", "a4");
        String onSmall = agentsOn("small", run).getFirst();

        post(second, "/admin/freeze");
        var calls = new AtomicLong(-1);
        Chaos.eventually().during(Duration.ofSeconds(5)).until(() -> calls.getAndSet(run.callsOf("")) == calls.get());
        var answered = new HashMap<String, Integer>();
        for (String agent : agents) {
            answered.put(agent, run.statusesOf(agent).size());
        }
        post(first, "/admin/unfreeze");
        answered.forEach((agent, before) ->
                Chaos.eventually().until(() -> run.statusesOf(agent).size() > before));
        awaitStatus(run, agents, "200");

        String revoked = agentsOn("large", run).getFirst();
        post(second, "/runs/" + run.id + "/agents/" + revoked + "/revoke");
        first.awaitEvent(run.id, "type=agent.finished&agent=" + revoked);

        deployment.provider.script(request ->
                Reply.text("dear").using(10, request.body().path("max_tokens").asLong(), 0));
        try {
            JsonNode ended = run.assertEndsOnce();
            assertThat(ended.path("agents"))
                    .allSatisfy(agent -> assertThat(agent.at("/failure/kind").asString())
                            .isEqualTo(agent.path("name").asString().equals(revoked) ? "revoked" : "budget"));
            assertThat(ended.path("cost_usd").decimalValue()).isBetween(new BigDecimal("0.55"), new BigDecimal("0.60"));
            assertThat(run.callsOf(run.livesOf(onSmall).getFirst()))
                    .isPositive()
                    .isLessThan(run.callsOf(""));
            assertThat(run.callsOf(run.livesOf(revoked).getFirst())).isZero();
        } finally {
            deployment.provider.script(_ -> Reply.text("cheap"));
        }
    }

    @Test
    @Tag("slow")
    void shouldFinishRunsAndStreamsWithoutTheInstancesWhoseMachineHasVanished(TestInfo test) throws Exception {
        var chaos = new Chaos(test);
        CountingRun running = CountingRun.begin(deployment, 4, CountingRun.SPEND, "");
        // Each is served by the audit service that spoke last, so streams opened over a few seconds go to both.
        var streams = new ArrayList<CompletableFuture<List<String>>>();
        for (int i = 0; i < 8; i++) {
            streams.add(EventStreams.follow(first, running.id));
            running.awaitProgress();
        }
        CountingRun brief = CountingRun.brief(deployment, "");
        assertThat(brief.submitTo(second)).isEqualTo(202);
        chaos.awaitMoment();

        secondCentre.setFrozen(true);
        try {
            brief.assertUnharmed();
            running.assertUnharmed();
            List<String> trail = Api.texts(first.events(running.id, ""), "/id");
            streams.forEach(stream -> assertThat(stream.join()).isEqualTo(trail));
        } finally {
            secondCentre.setFrozen(false);
        }
    }

    /** The node keeps its way to Postgres, the provider and the forge, so only the rules can stop its agent. */
    @Test
    @Tag("slow")
    void shouldMoveTheAgentOfANodeThatIsCutOffAndLetTheOldAttemptDoNothing(TestInfo test) throws Exception {
        HostedRepository shop = forge.create("acme/shop", "main");
        shop.commit("main", Map.of("readme", "A shop\n"));
        String push = "git commit --allow-empty -m $n; timeout 30 git push";
        CountingRun run =
                CountingRun.begin(deployment, 4, CountingRun.SPEND + "; " + push, "repository: {name: acme/shop}");
        String agent = agentsOn("small", run).getFirst();
        String life = run.livesOf(agent).getFirst();
        String branch = "conclave/" + run.id + "-" + agent;
        Chaos.eventually().until(() -> shop.tipOf(branch).isPresent());
        new Chaos(test).awaitMoment();

        deployment.links.get(small).broker().cut();
        Instant lost = awaitSecondAttempt(run, agent);
        long calls = run.callsOf(life);
        String tip = shop.tipOf(branch).orElseThrow();
        assertThat(smallEngine.docker("ps", "--quiet"))
                .as("the old attempt, which still runs")
                .isNotEmpty();
        deployment.mendLinks();
        Chaos.eventually().until(() -> smallEngine.containers().isEmpty());

        assertMoved(run, agent);
        assertThat(run.callsOf(life)).isPositive().isEqualTo(calls);
        assertThat(shop.tipOf(branch)).hasValue(tip);
        assertThat(shop.tipOf(branch + "-a2")).isPresent();
        assertThat(Api.texts(first.events(run.id, "type=message&attempt=1&agent=" + agent), "/time"))
                .allSatisfy(time -> assertThat(Instant.parse(time)).isBefore(lost));
    }

    @Test
    @Tag("slow")
    void shouldMoveTheAgentOfAManagerThatNeverReturns(TestInfo test) throws Exception {
        CountingRun run = CountingRun.begin(deployment, 4, CountingRun.SPEND, "");
        String agent = agentsOn("small", run).getFirst();
        new Chaos(test).awaitMoment();

        small.kill();
        try {
            awaitSecondAttempt(run, agent);
            assertMoved(run, agent);
            Leftovers.assertNoOrders(deployment);
        } finally {
            // Nothing else can reach its engine. The run did not need it, and now it only clears up.
            small.start();
        }
    }

    private static Member addNode(String name, int slots, String blobs) throws IOException {
        String more = blobs + forge.configuration() + "sandbox: {slots: %d, warm: 0}\n".formatted(slots);
        Member node = deployment.add(name, name, more, "sandbox-manager", "worker-bridge", "gateway");
        node.user.with("DOCKER_HOST", deployment.newEngine().host());
        return node;
    }

    private static String patchOfARunOnAnUpload() throws IOException {
        Installation user = deployment.members.getFirst().user;
        String commit =
                "git init -q shop && cd shop && echo old > file && git add file && git -c user.name=t -c user.email=t@example.test commit -qm Start";
        Command.tool(user.folder(), "sh", "-c", commit).succeeded();
        user.write("run.yaml", """
                {id: uploaded, task: Change it, repository: {path: shop},
                 agents: [{name: a, driver: command, command: [sh, -c, "echo changed | tee file"]}]}""");
        user.conclave("run", "run.yaml").succeeded();
        assertThat(bucket.keys()).isNotEmpty();
        return secondCentre.user.conclave("diff", "uploaded", "a").succeeded().out();
    }

    private static void awaitEveryService() {
        Chaos.eventually()
                .untilAsserted(() -> assertThat(List.of(first, second))
                        .allSatisfy(api ->
                                assertThat(api.get("/status").path("services")).hasSize(12)));
    }

    /** By the manager's own heartbeat, which may be a little behind. */
    private static List<String> agentsOn(String node, CountingRun run) {
        List<String> running = first.get("/runs/" + run.id)
                .path("agents")
                .valueStream()
                .filter(agent -> agent.path("status").asString().equals("running"))
                .map(agent -> agent.path("name").asString())
                .toList();
        Chaos.eventually().until(() -> Api.texts(first.liveAttempts(), "/agent").containsAll(running));
        return first.get("/status")
                .path("managers")
                .valueStream()
                .filter(manager -> manager.path("node").asString().equals(node))
                .flatMap(manager -> manager.path("attempts").valueStream())
                .filter(attempt -> attempt.path("run_id").asString().equals(run.id))
                .map(attempt -> attempt.path("agent").asString())
                .filter(running::contains)
                .toList();
    }

    /** Returns when the first attempt was found lost. */
    private static Instant awaitSecondAttempt(CountingRun run, String agent) {
        Chaos.eventually()
                .until(() -> !first.events(run.id, "type=message&attempt=2&agent=" + agent)
                        .isEmpty());
        JsonNode end = first.awaitEvent(run.id, "type=agent.finished&attempt=1&agent=" + agent);
        assertThat(end.at("/agent_finished/failure/kind").asString()).isEqualTo("lost");
        return Instant.parse(end.path("time").asString());
    }

    private static void assertMoved(CountingRun run, String moved) throws IOException {
        assertThat(run.assertSucceeds().path("agents"))
                .allSatisfy(agent -> assertThat(agent.path("attempt").asInt())
                        .isEqualTo(agent.path("name").asString().equals(moved) ? 2 : 1));
    }

    private static void awaitStatus(CountingRun run, List<String> agents, String status) {
        for (String agent : agents) {
            Chaos.eventually().until(() -> run.statusesOf(agent).getLast(), status::equals);
        }
    }

    private static void post(Api api, String path) {
        assertThat(api.send("POST", path, "").statusCode()).as(path).isEqualTo(200);
    }
}
