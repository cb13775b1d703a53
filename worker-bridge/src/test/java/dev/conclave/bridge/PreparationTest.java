package dev.conclave.bridge;

import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.kit.blobs.BlobStore;
import dev.conclave.kit.text.Json;
import dev.conclave.protocol.SnapshotNames;
import dev.conclave.protocol.WorkerVariables;
import dev.conclave.schemas.AgentFinished;
import dev.conclave.schemas.Artifact;
import dev.conclave.schemas.CachedSetup;
import dev.conclave.schemas.Checkout;
import dev.conclave.schemas.Message;
import dev.conclave.schemas.Repository;
import dev.conclave.testing.TestPlatform;
import dev.conclave.worker.Worker;
import dev.conclave.worker.agent.Timing;
import dev.conclave.worker.agent.WorkerEnvironment;
import dev.conclave.worker.checkout.SnapshotUnpacker;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

/** What a prepared workspace holds, and when an earlier one is reused, with the real worker, git and tar. */
@Tag("server")
class PreparationTest {
    /** Each time that it runs, it leaves another stamp. */
    private static final String SETUP = """
            mkdir -p deps ~/.local/bin; echo $CONCLAVE_RUN > deps/stamp; touch "deps/$(printf 'caf\\351')"; echo tidy >> lock
            printf '#!/bin/sh\\necho tool\\n' > ~/.local/bin/tool; chmod +x ~/.local/bin/tool""";

    private static final AtomicInteger RUNS = new AtomicInteger();

    private static TestPlatform platform;
    private static Attempts attempts;
    private static BlobStore blobs;

    private final Map<String, String> variables = new HashMap<>();

    @TempDir
    Path folder;

    @BeforeAll
    static void startTheBridge() throws Exception {
        platform = TestPlatform.create("{}");
        attempts = new Attempts(platform);
        blobs = platform.start(BridgeApplication.SERVICE).getBean(BlobStore.class);
    }

    @AfterAll
    static void stop() throws Exception {
        platform.close();
    }

    @BeforeEach
    void makeTheRepository() throws Exception {
        sh("git init -q repo");
        commit("echo 1 > lock; echo old > code");
    }

    @Test
    void shouldReuseBothBlobsForTheSameSourceAndTheSetupAloneForOtherCode() throws Exception {
        AgentFinished first = run(cached(SETUP), "");
        String stamp = lastRun();

        AgentFinished again = run(cached(SETUP, first), "");
        commit("echo new > code");
        AgentFinished later = run(cached(SETUP, first), "");

        assertThat(again.getArtifacts()).isEqualTo(first.getArtifacts());
        assertThat(again.getChanges()).isEqualTo(first.getChanges());
        assertThat(artifact(later, SnapshotNames.SETUP_LAYER)).isEqualTo(artifact(first, SnapshotNames.SETUP_LAYER));
        AgentFinished agent =
                run(fork(later), "echo $(cat code lock deps/stamp; tool; ls deps | wc -l; git status -s)");
        assertThat(agent.getAnswer()).isEqualTo("new 1 tidy " + stamp + " tool 2 M lock");
        assertThat(agent.getChanges().getFiles()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            true            | echo 2 > lock                       | same
            true            | mkdir sub; echo 1 > sub/lock        | same
            true            | echo new > code                     | other
            true            | mkdir deps; echo ours > deps/stamp  | same
            echo a >> code  | echo new > code                     | same
            rm code         | echo new > code                     | same
            """)
    void shouldRunTheSetupAgainWhereWhatItMadeMayNotFit(String alsoInSetup, String edit, String image)
            throws Exception {
        String setup = SETUP + "; " + alsoInSetup;
        variables.put(WorkerVariables.PROGRAMS_ID, "same");
        AgentFinished first = run(cached(setup), "");
        commit(edit);
        variables.put(WorkerVariables.PROGRAMS_ID, image);

        AgentFinished second = run(cached(setup, first), "");
        String stamp = lastRun();

        assertThat(run(fork(second), "cat deps/stamp").getAnswer()).isEqualTo(stamp);
    }

    @Test
    void shouldWarnOfAKeyThatMatchesNoFile() throws Exception {
        AgentFinished first = run(cached("true").setSetupCache("[\"lokc\"]"), "");

        assertThat(attempts.messagesOf(lastRun()))
                .extracting(Message::getContent)
                .anyMatch(text -> text.contains("matches no file"));
        assertThat(offerOf(first).getSetupKey()).isNull();
    }

    @Test
    void shouldStartFromWhatTheNodeHasUnpackedWithoutFetchingIt() throws Exception {
        AgentFinished prepared = run(cached(SETUP), "");
        Map<String, String> next = attempts.variables("unpacked", folder.resolve("unpacked"));
        List<String> names =
                prepared.getArtifacts().stream().map(Artifact::getSha256).toList();
        for (String name : names) {
            Files.write(folder.resolve("unpacked/state").resolve(name), blobs.read(name));
        }
        SnapshotUnpacker.unpack(names, next);
        variables.put(WorkerVariables.UNPACKED, "absent-1 absent-2");
        // Here the pack is a link to the workspace's own, as it never is in a sandbox.
        sh("cd unpacked/state/checkout/origin.git/objects/pack; cp *.pack ..; mv -f ../*.pack .; touch -d @1 *.pack");

        AgentFinished agent = run(
                "unpacked",
                fork(prepared).setSnapshot("absent-1").setSetupLayer("absent-2"),
                "echo 1 > code; git commit -qm same-as-lock code && git push -q 2>/dev/null && git fetch -q && tool");

        assertThat(agent.getAnswer()).isEqualTo("tool");
        assertThat(agent.getChanges().getFiles()).containsExactly("code");
        // An overlay would copy the history if anything had touched it.
        sh("test $(stat -c %Y unpacked/state/checkout/origin.git/objects/pack/*.pack) = 1");
    }

    @Test
    void shouldCarryWhatTheSetupDidOutsideTheWorkspaceOnlyToTheSameKindOfSandbox() throws Exception {
        String pristine = "rm -rf system; mkdir -p system/bin; touch system/bin/old system/bin/kept";
        Path system = folder.resolve("system");
        sh(pristine);
        variables.put(WorkerVariables.PRIVATE_FOLDERS, system.toString());
        AgentFinished prepared = run(preparation().setSetup(shell("cd " + system + "/bin; rm old; touch new")), "");

        sh(pristine);
        assertThat(run(fork(prepared), "echo $(ls " + system + "/bin)").getAnswer())
                .isEqualTo("kept new");

        sh(pristine);
        variables.clear();
        assertThat(run(fork(prepared), "echo $(ls " + system + "/bin)").getAnswer())
                .isEqualTo("kept old");
    }

    @Test
    void shouldKeepWhatStartBeganUntilTheJobEndsAndItsFilesOutOfThePatch() throws Exception {
        Path pid = folder.resolve("pid");
        String start = shell("mkdir data; touch data/log; echo port >> lock; sleep 654 & echo $! > " + pid);
        String isUp = "kill -0 $(cat " + pid + ")";
        AgentFinished prepared = run(preparation().setStart(start).setCheck(shell(isUp)), "");

        AgentFinished agent = run(fork(prepared).setStart(start), isUp + " && touch data/more && echo new > code");

        assertThat(prepared.getExitCode()).isZero();
        assertThat(agent.getChanges().getFiles()).containsExactly("code");
        assertThat(ProcessHandle.of(Long.parseLong(Files.readString(pid).strip()))
                        .flatMap(process -> process.info().command()))
                .isEmpty();
    }

    @Test
    void shouldFailWithTheOutputOfAStartCommandThatFails() throws Exception {
        AgentFinished prepared = run(preparation().setStart(shell("echo no such port >&2; exit 3")), "");

        assertThat(prepared.getFailure().getMessage()).contains("--start", "status 3", "no such port");
        assertThat(prepared.getArtifacts()).isEmpty();
    }

    @Test
    void shouldNameTheFolderOfACheckThatFindsNothingToRun() throws Exception {
        commit("mkdir api; echo 'test:' > api/Makefile");
        String complaint = "make: *** No rule to make target 'test'.  Stop.";

        AgentFinished prepared = run(preparation().setCheck(shell("echo \"" + complaint + "\"; exit 2")), "");

        assertThat(prepared.getFailure().getMessage())
                .startsWith("The check ran no test.")
                .contains("--dir", "Makefile in api.")
                .endsWith("\n" + complaint);
    }

    @Test
    void shouldGiveTheBundlesTagsAndKeepWhatTheUserIgnoresOutOfThePatch() throws Exception {
        sh("git -C repo tag -am One v1.0");
        commit("touch .gitmodules");
        String ignore = "[\"__pycache__/\"]";
        AgentFinished prepared = run(preparation().setIgnore(ignore), "");
        assertThat(attempts.messagesOf(lastRun())).isEmpty();

        AgentFinished agent = run(
                fork(prepared).setIgnore(ignore),
                "mkdir __pycache__; touch __pycache__/a.pyc new; git add -A; git describe --abbrev=0");

        assertThat(agent.getAnswer()).isEqualTo("v1.0");
        assertThat(agent.getChanges().getFiles()).containsExactly("new");
    }

    private Checkout.Builder preparation() throws Exception {
        sh("git -C repo -c pack.threads=1 bundle create -q ../bundle HEAD --tags");
        String bundle = blobs.put(Files.readAllBytes(folder.resolve("bundle"))).sha256();
        return Checkout.newBuilder()
                .setJob("prepare")
                .setRepository(Repository.newBuilder().setBundle(bundle).build());
    }

    private Checkout.Builder cached(String setup, AgentFinished... earlier) throws Exception {
        return preparation()
                .setSetup(shell(setup))
                .setSetupCache("[\"lock\"]")
                .setCachedSetups(
                        List.of(earlier).stream().map(PreparationTest::offerOf).toList());
    }

    private static CachedSetup offerOf(AgentFinished prepared) {
        JsonNode keys = Json.MAPPER.readTree((String) prepared.getOutput());
        return CachedSetup.newBuilder()
                .setImageId(keys.path("image_id").stringValue())
                .setWorkspaceKey(keys.path("workspace_key").stringValue())
                .setSetupKey(keys.path("setup_key").asString(null))
                .setBaseCommit(prepared.getChanges().getBaseCommit())
                .setSnapshot(artifact(prepared, SnapshotNames.SNAPSHOT))
                .setSetupLayer(artifact(prepared, SnapshotNames.SETUP_LAYER))
                .build();
    }

    private static Checkout.Builder fork(AgentFinished prepared) {
        assertThat(prepared.getFailure()).isNull();
        Artifact layer = artifact(prepared, SnapshotNames.SETUP_LAYER);
        return Checkout.newBuilder()
                .setRepository(Repository.newBuilder()
                        .setBaseCommit(prepared.getChanges().getBaseCommit())
                        .build())
                .setSnapshot(artifact(prepared, SnapshotNames.SNAPSHOT).getSha256())
                .setSetupLayer(layer == null ? null : layer.getSha256())
                .setBranch("conclave/r-a");
    }

    private static Artifact artifact(AgentFinished outcome, String name) {
        return outcome.getArtifacts().stream()
                .filter(artifact -> artifact.getName().equals(name))
                .findFirst()
                .orElse(null);
    }

    private AgentFinished run(Checkout.Builder checkout, String script) throws Exception {
        RUNS.incrementAndGet();
        return run(lastRun(), checkout, script);
    }

    private AgentFinished run(String run, Checkout.Builder checkout, String script) throws Exception {
        attempts.grant(run, Attempts.shell(script).setCheckout(checkout.build()), null);
        var environment = new HashMap<>(attempts.variables(run, folder.resolve(run)));
        environment.putAll(variables);
        assertThat(new Worker(WorkerEnvironment.of(environment), Timing.USUAL).run())
                .isZero();
        return attempts.eventsOf(run).getLast().getAgentFinished();
    }

    private static String lastRun() {
        return "run-" + RUNS.get();
    }

    private static String shell(String script) {
        return Json.MAPPER.writeValueAsString(List.of("sh", "-ec", script));
    }

    private void commit(String edit) throws Exception {
        sh("cd repo; " + edit + "; git add -A; git commit -qm edit");
    }

    private void sh(String script) throws Exception {
        var builder = new ProcessBuilder("sh", "-ec", script)
                .directory(folder.toFile())
                .redirectErrorStream(true);
        builder.environment().clear();
        builder.environment()
                .putAll(Map.of(
                        "PATH",
                        "/usr/bin:/bin",
                        "EMAIL",
                        "u@example.test",
                        "GIT_AUTHOR_NAME",
                        "u",
                        "GIT_COMMITTER_NAME",
                        "u"));
        Process process = builder.start();
        List<String> output = process.inputReader().readAllLines();
        assertThat(process.waitFor()).as("%s", output).isZero();
    }
}
