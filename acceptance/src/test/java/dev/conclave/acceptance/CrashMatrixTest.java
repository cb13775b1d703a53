package dev.conclave.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.testing.Link;
import dev.conclave.testing.PrivateEngine;
import dev.conclave.testing.forge.HostedRepository;
import dev.conclave.testing.forge.TestForge;
import java.io.IOException;
import java.net.Socket;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInfo;
import org.junit.jupiter.api.Timeout;
import tools.jackson.databind.JsonNode;

/** Each service in a process of its own, with no second one to take over, and one fault after another. */
@Timeout(value = 6, unit = TimeUnit.MINUTES)
class CrashMatrixTest {
    private static final Duration OUTAGE = Duration.ofSeconds(60);

    private static Deployment deployment;
    private static PrivateEngine engine;
    private static TestForge forge;
    private Chaos chaos;

    @BeforeAll
    static void start() throws Exception {
        deployment = new Deployment();
        engine = deployment.newEngine();
        forge = TestForge.start(deployment.folder.resolve("forge"));
        deployment.addEachService(engine, forge.configuration());
        deployment.start();
    }

    @AfterAll
    static void stop() throws Exception {
        try (TestForge _ = forge) {
            deployment.close();
        }
    }

    @BeforeEach
    void seed(TestInfo test) {
        chaos = new Chaos(test);
    }

    @AfterEach
    void leaveNothing() throws IOException {
        deployment.mendLinks();
        Leftovers.assertNone(deployment);
    }

    /** The long run is in its middle at each kill. The short ones are caught as they start, end or are judged. */
    @Test
    void shouldLoseNothingWhenEachServiceIsKilledInTurn() throws Exception {
        var runs = new ArrayList<>(List.of(CountingRun.begin(deployment, 2, CountingRun.SPEND, "")));
        var victims = new ArrayList<>(deployment.members);
        Collections.shuffle(victims, chaos.random);

        for (Member victim : victims) {
            runs.add(CountingRun.brief(deployment, ""));
            assertThat(runs.getLast().submitTo(deployment.api())).isEqualTo(202);
            chaos.awaitMoment();
            victim.kill();
            victim.start();
            runs.getFirst().awaitProgress();
        }

        for (CountingRun run : runs) {
            run.assertUnharmed();
        }
    }

    @Test
    @Tag("slow")
    void shouldDeliverEachMessageOnceAndKeepAnApprovalOverRestarts() throws Exception {
        String id = deployment.api().submit(SharedServer.script("default", """
            until grep -q last $CONCLAVE_INBOX; do sleep 0.1; done
            cat $CONCLAVE_INBOX; curl -s $CONCLAVE_GATEWAY/policy | grep -o '"approved":[^]]*'"""));
        deployment.api().awaitEvent(id, "type=agent.started");
        Member bridge = deployment.members.get(Deployment.SERVICES.indexOf("worker-bridge"));
        Member api = deployment.members.getFirst();

        assertThat(deployment
                        .api()
                        .send("POST", "/runs/" + id + "/messages", "{text: first}")
                        .statusCode())
                .isEqualTo(202);
        deployment.api().awaitEvent(id, "type=message");
        bridge.kill();
        assertThat(deployment
                        .api()
                        .send("POST", "/runs/" + id + "/allow", "{host: cdn.example.test}")
                        .statusCode())
                .isEqualTo(200);
        assertThat(deployment
                        .api()
                        .send("POST", "/runs/" + id + "/messages", "{text: last}")
                        .statusCode())
                .isEqualTo(202);
        api.kill();
        api.start();
        bridge.start();

        assertThat(deployment
                        .api()
                        .await(id)
                        .at("/agents/0/answer")
                        .asString("")
                        .lines())
                .containsExactly("{\"text\":\"first\"}", "{\"text\":\"last\"}", "\"approved\":[\"cdn.example.test\"");
        assertThat(Api.texts(deployment.api().events(id, "type=message"), "/message/kind"))
                .filteredOn("user"::equals)
                .hasSize(2);
        assertThat(deployment.api().answer("{task: Again, from: {run: " + id + "}, agents: [{command: [cat]}]}"))
                .isEqualTo("Again");
    }

    @Test
    @Tag("slow")
    void shouldFetchAndPushAgainWhenTheGatewayIsKilledMeanwhile() throws Exception {
        HostedRepository shop = forge.create("acme/shop", "main");
        shop.commit("main", Map.of("sum", "4\n"));
        Member gateway = deployment.members.get(Deployment.SERVICES.indexOf("gateway"));
        var arrived = new Semaphore(0);
        var killed = new Semaphore(0);
        List<String> services = List.of("/git-upload-pack", "/git-receive-pack");
        services.forEach(service -> forge.beforeNext(service, () -> {
            arrived.release();
            killed.acquireUninterruptibly();
        }));

        String id = deployment.api().submit("""
                {task: Mend it, repository: {name: acme/shop},
                 agents: [{name: a, driver: command, command: [sh, -c, "echo 3 | tee sum"]}],
                 synthesis: {strategy: verified, check: [grep, -x, "3", sum], open_pull_request: true}}""");
        for (String service : services) {
            assertThat(arrived.tryAcquire(1, TimeUnit.MINUTES)).as(service).isTrue();
            gateway.kill();
            killed.release();
            gateway.start();
        }

        JsonNode run = deployment.api().await(id);
        assertThat(run.path("status").asString()).as("%s", run).isEqualTo("succeeded");
        assertThat(shop.pullRequests())
                .singleElement()
                .satisfies(pull ->
                        assertThat(shop.git("show", pull.head() + ":sum")).isEqualTo("3"));
    }

    @Test
    @Tag("slow")
    void shouldRefuseAndFailClosedWhileTheBrokerIsAway() throws Exception {
        outlast(Deployment.Links::broker, "broker");
    }

    @Test
    void shouldRefuseAndFailClosedWhilePostgresIsAway() throws Exception {
        outlast(Deployment.Links::postgres, "database");
    }

    @Test
    @Tag("slow")
    void shouldStopOnlyTheAgentThatPrintsOrStoresWithoutEnd() throws Exception {
        CountingRun bystander = CountingRun.begin(deployment, 1, ":", "");
        Api api = deployment.api();
        String hoard = "for n in 1 2 3; do head -c %d /dev/zero > $n; done; sleep 600"
                .formatted(Deployment.WORKSPACE_BYTES / 2);
        chaos.awaitMoment();

        String printer = api.submit(SharedServer.script("default", "yes $(printf %016000d 0)"));
        List<String> hoarders = List.of(
                api.submit(SharedServer.script("default", hoard)),
                api.submit(SharedServer.script("bubblewrap", hoard)));

        assertThat(failureOf(printer)).contains("limits.output_bytes");
        hoarders.forEach(id -> assertThat(failureOf(id)).contains("32 MiB", "limits.workspace_bytes"));
        serveOneReaderBesideStalledOnes(printer);
        bystander.awaitProgress();
        bystander.assertUnharmed();
    }

    /** No agent forks without end until a bounded one has shown that its backend stops it. */
    @Test
    @Tag("slow")
    void shouldStopOnlyTheAgentThatForksWithoutEnd() throws Exception {
        CountingRun bystander = CountingRun.begin(deployment, 1, ":", "");
        chaos.awaitMoment();

        for (String profile : List.of("default", "bubblewrap")) {
            for (String loop : List.of("for n in $(seq 5000)", "while :")) {
                String id = deployment.api().submit(SharedServer.script(profile, loop + "; do sleep 600 & done; wait"));
                assertThat(failureOf(id)).as("%s in %s", loop, profile).contains("4096 processes");
            }
        }

        bystander.awaitProgress();
        bystander.assertUnharmed();
    }

    @Test
    @Tag("slow")
    void shouldFailClearlyWhenTheEngineHangsOrRestartsAndThenServeAgain() throws Exception {
        CountingRun running = CountingRun.begin(deployment, 2, CountingRun.SPEND, "");
        CountingRun elsewhere = CountingRun.begin(deployment, 1, ":", "profile: bubblewrap");
        chaos.awaitMoment();

        engine.setHung(true);
        try {
            assertThat(failureOf(deployment.api().submit(SharedServer.script("default", "true"))))
                    .containsPattern("no answer in \\d+ s");
            running.awaitProgress();
        } finally {
            engine.setHung(false);
        }
        chaos.awaitMoment();
        engine.restart();

        assertThat(Api.texts(running.assertEndsOnce().path("agents"), "/failure/message"))
                .allSatisfy(message -> assertThat(message).contains("container engine"));
        elsewhere.assertUnharmed();
        Chaos.eventually()
                .until(() -> deployment.api().answer(SharedServer.script("default", "echo back")), "back"::equals);
    }

    private void outlast(Function<Deployment.Links, Link> server, String named) throws Exception {
        var runs = new ArrayList<>(List.of(CountingRun.begin(deployment, 2, CountingRun.SPEND, "")));
        CountingRun first = runs.getFirst();
        List<Link> links = deployment.links.values().stream().map(server).toList();
        Api api = deployment.api();
        chaos.awaitMoment();

        int answered = first.statusesOf("a1").size();
        links.forEach(Link::cut);
        Instant end = Instant.now().plus(Chaos.isFull() ? OUTAGE : Duration.ZERO);
        // Until the API has noticed, it accepts what it can make durable.
        runs.add(CountingRun.brief(deployment, ""));
        int status = runs.getLast().submitTo(api);
        assertThat(status).isIn(202, 503);
        if (status == 503) {
            runs.removeLast();
        }
        Chaos.eventually().untilAsserted(() -> {
            assertThat(api.send("GET", "/health", "").body()).contains("The " + named + " does not answer");
            assertThat(first.statusesOf("a1").stream().skip(answered)).contains("503");
            assertThat(first.statusesOf("a2").getLast()).isEqualTo("503");
        });
        long calls = first.callsOf("");
        CountingRun refused = CountingRun.brief(deployment, "");
        do {
            assertThat(refused.submitTo(api)).isEqualTo(503);
        } while (Instant.now().isBefore(end));
        assertThat(first.callsOf("")).as("model calls during the outage").isEqualTo(calls);
        boolean restarted = chaos.random.nextBoolean();
        for (Link link : links) {
            if (restarted) {
                link.reset();
            }
            link.mend();
        }

        Chaos.eventually().until(() -> first.callsOf("") > calls);
        assertThat(api.send("GET", "/runs/" + refused.id, "").statusCode()).isEqualTo(404);
        for (CountingRun run : runs) {
            run.assertUnharmed();
        }
    }

    /** If the servers held what the stalled clients have not read, that would be twice their heaps, and end them. */
    private static void serveOneReaderBesideStalledOnes(String runId) throws IOException {
        Api api = deployment.api();
        var stalled = new ArrayList<Socket>();
        try {
            while (stalled.size() * Deployment.OUTPUT_BYTES < 2L * (Deployment.HEAP_MB << 20)) {
                stalled.add(EventStreams.stall(api, runId));
            }
            assertThat(EventStreams.follow(api, runId).join())
                    .hasSizeGreaterThan(2000)
                    .doesNotHaveDuplicates();
        } finally {
            for (Socket socket : stalled) {
                socket.close();
            }
        }
    }

    private static String failureOf(String runId) {
        JsonNode run = deployment.api().await(runId);
        assertThat(run.at("/agents/0/status").asString()).as("%s", run).isEqualTo("failed");
        return run.at("/agents/0/failure/message").asString();
    }
}
