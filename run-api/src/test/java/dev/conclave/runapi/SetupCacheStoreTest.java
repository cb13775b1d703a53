package dev.conclave.runapi;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.kit.blobs.BlobStore;
import dev.conclave.kit.database.Database;
import dev.conclave.kit.text.Json;
import dev.conclave.kit.tokens.Tokens;
import dev.conclave.scheduler.plan.RunPlan;
import dev.conclave.scheduler.setups.SetupCacheStore;
import dev.conclave.schemas.AgentFinished;
import dev.conclave.schemas.Artifact;
import dev.conclave.schemas.CachedSetup;
import dev.conclave.testing.TestPlatform;
import java.time.Instant;
import java.util.List;
import java.util.UUID;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.DeserializationFeature;

/** Which prepared workspaces a run is offered, on a real Postgres. Each test has an owner of its own. */
@Tag("server")
class SetupCacheStoreTest {
    private static final String PLAN = """
            {"access": {"profile": "shop", "network_mode": "allowlist", "allow": ["registry.test"]},
             "workspace": {"source": {"bundle": "first"}, "directory": "api", "setup": ["install"], "setup_cache": ["lock"],
                           "jobs": {"sandbox": {"image": "node", "user": "agent"}, "settings": {}}}}""";

    private static TestPlatform platform;
    private static Database database;
    private static SetupCacheStore store;

    private final String owner = UUID.randomUUID().toString();

    @BeforeAll
    static void open() throws Exception {
        platform = TestPlatform.create("{}");
        database = Database.open(platform.platform().database().get(), "runs");
        store = new SetupCacheStore(database, platform.blobs());
    }

    @AfterAll
    static void close() throws Exception {
        database.close();
        platform.close();
    }

    @Test
    void shouldOfferAWorkspaceToItsOwnerAloneAndSayWhetherTheSourceIsTheSame() {
        prepare("a");

        assertThat(offered(owner, PLAN)).extracting(CachedSetup::getSameSource).containsExactly(true);
        assertThat(offered(owner, PLAN.replace("first", "second")))
                .extracting(CachedSetup::getSameSource)
                .containsExactly(false);
        assertThat(offered("another", PLAN)).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({
        "shop, bank",
        "install, update",
        "node, python",
        "agent, root",
        "api, web",
        "registry, other",
        "\"lock\", ''"
    })
    void shouldOfferNothingToARunWithAnotherRecipe(String was, String is) {
        prepare("a");

        assertThat(offered(owner, PLAN.replace(was, is))).isEmpty();
    }

    @Test
    void shouldKeepEachOfTheLastEightWorkspacesOnce() {
        IntStream.rangeClosed(1, 9).forEach(number -> prepare("w" + number));
        prepare("w5");

        assertThat(offered(owner, PLAN))
                .extracting(CachedSetup::getWorkspaceKey)
                .isEqualTo(IntStream.of(5, 9, 8, 7, 6, 4, 3, 2)
                        .mapToObj(number -> Tokens.sha256("w" + number))
                        .toList());
    }

    @Test
    void shouldOfferNoneWhoseRunOrBlobHasGone() {
        database.jdbc()
                .sql("delete from runs where id = ?")
                .param(prepare("erased"))
                .update();
        prepare("pruned");
        String blob = offered(owner, PLAN).getLast().getSnapshot().getSha256();

        assertThat(platform.blobs().deleteIfStoredBefore(blob, Instant.MAX)).isTrue();

        assertThat(offered(owner, PLAN)).isEmpty();
    }

    private String prepare(String workspace) {
        String run = newRun(owner);
        BlobStore.Blob blob = platform.blobs().put(run.getBytes(UTF_8));
        store.remember(
                run,
                plan(PLAN),
                AgentFinished.newBuilder()
                        .setStatus("succeeded")
                        .setOutput("{\"workspace_key\": \"" + Tokens.sha256(workspace) + "\", \"image_id\": 7}")
                        .setArtifacts(List.of(new Artifact("snapshot.zip", blob.sha256(), blob.bytes())))
                        .build());
        return run;
    }

    private static List<CachedSetup> offered(String owner, String plan) {
        return store.offeredTo(newRun(owner), plan(plan));
    }

    private static String newRun(String owner) {
        String id = UUID.randomUUID().toString();
        database.jdbc().sql("""
                insert into runs (id, owner, content_sha256, started_by, task, metadata, labels, created_at, format, state, needs, status)
                values (?, ?, '', '', '', '{}', '{}', now(), 1, '{}', '{}', 'running')""").params(id, owner).update();
        return id;
    }

    private static RunPlan plan(String json) {
        return Json.MAPPER
                .readerFor(RunPlan.class)
                .without(DeserializationFeature.FAIL_ON_NULL_FOR_PRIMITIVES)
                .readValue(json);
    }
}
