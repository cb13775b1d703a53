package dev.conclave.bridge;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.conclave.kit.blobs.BlobStore;
import dev.conclave.kit.text.Json;
import dev.conclave.schemas.AgentFinished;
import dev.conclave.schemas.Artifact;
import dev.conclave.schemas.Checkout;
import dev.conclave.schemas.Repository;
import dev.conclave.testing.TestPlatform;
import dev.conclave.worker.Worker;
import dev.conclave.worker.agent.Timing;
import dev.conclave.worker.agent.WorkerEnvironment;
import dev.conclave.worker.link.BlobDownloader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The jobs on a repository, with the real worker, git and tar. */
@Tag("server")
class CheckoutTest {
    private static final String CHECK =
            "sh tests/sum.sh && test -x deps/tool && test -f ~/cache && ! test -e tests/new.sh";
    private static final AtomicInteger RUNS = new AtomicInteger();

    private static TestPlatform platform;
    private static Attempts attempts;
    private static BlobStore blobs;
    private static String bundle;
    private static AgentFinished prepared;

    @TempDir
    static Path folder;

    @BeforeAll
    static void prepare() throws Exception {
        platform = TestPlatform.create("{}");
        attempts = new Attempts(platform);
        blobs = platform.start(BridgeApplication.SERVICE).getBean(BlobStore.class);
        sh("""
                git init -q repo; cd repo; mkdir tests; echo 4 > sum; echo 'grep -x 3 sum' > tests/sum.sh; echo 1 > lock
                echo all: > Makefile; echo '*.log' > .gitignore; printf 'a\\r\\n' > dos; echo x > gone
                git add -A; git commit -qm first; git bundle create -q ../bundle HEAD""");
        bundle = blobs.put(Files.readAllBytes(folder.resolve("bundle"))).sha256();
        prepared = run(
                preparation(
                        "mkdir deps; touch deps/real; chmod +x deps/real; ln -s real deps/tool; echo 2 > lock; touch ~/cache",
                        CHECK + "; s=$?; touch residue; exit $s"),
                "");
    }

    @AfterAll
    static void stop() throws Exception {
        platform.close();
    }

    @Test
    void shouldPinTheBaseAndTryTheCheckOnIt() throws Exception {
        assertThat(prepared.getChanges().getBaseCommit()).isEqualTo(sh("git -C repo rev-parse HEAD"));
        assertThat(prepared.getExitCode()).isEqualTo(1);
    }

    @Test
    void shouldNameTheFlagThatMendsAMissingProgram() throws Exception {
        assertThat(run(preparation("true", "no-such-tool test"), "")
                        .getFailure()
                        .getMessage())
                .contains("--setup", "no-such-tool");
        assertThat(run(preparation("no-such-tool ci", "true"), "").getFailure().getMessage())
                .contains("--image");
    }

    @Test
    void shouldGiveAnAgentItsBranchAndWhatSetupLeftButKeepThatOutOfItsPatch() throws Exception {
        AgentFinished outcome = run(fork(), """
                set -e; echo 3 > sum; touch deps/more; git add sum; git commit -qm fix; git push -q
                echo $CONCLAVE_BRANCH $(git branch --show-current) $(git log -1 --format=%an) $(ls) $(ls ~) $(git status --short)""");

        assertThat(outcome.getAnswer())
                .isEqualTo("conclave/r-a conclave/r-a solo Makefile deps dos gone lock sum tests cache M lock");
        assertThat(outcome.getChanges().getFiles()).containsExactly("sum");
        assertThat(check(outcome).getStatus()).isEqualTo("succeeded");
    }

    @Test
    void shouldMakeAnExactPatchWhateverTheAgentDoesToGit() throws Exception {
        String work = """
                printf 'b\\r\\n' >> dos; head -c 9 /dev/zero > "$(printf 'bin\\351')"; rm gone; mkdir gone; ln -s ../sum gone/link
                chmod +x sum; echo '* text=auto -diff ident' > .gitattributes; echo '$Id: x $' > id; echo k > kept.log; git add -f kept.log
                """;
        AgentFinished outcome = run(fork(), work + """
                echo n > noise.log; echo id >> .git/info/exclude; git update-index --assume-unchanged dos; git init -q nested
                git config --global diff.noprefix true; git config core.fileMode false; rm -rf .git/objects; exit 3""");

        Files.write(folder.resolve("exact.patch"), blobs.read(patchOf(outcome)));
        assertThat(outcome.getFailure().getKind()).isEqualTo("exit_code");
        assertThat(sh("git clone -q repo want; git clone -q repo got; git -C got apply ../exact.patch; (cd want; "
                        + work + "); diff -r --no-dereference -x .git want got; test -x got/sum"))
                .isEmpty();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"echo true > tests/sum.sh", "rm -r tests; mkdir easy; echo true > easy/sum.sh; ln -s easy tests"
            })
    void shouldPutTheTestsBackBeforeTheCheck(String cheat) throws Exception {
        AgentFinished check = check(run(fork(), cheat));

        assertThat(check.getFailure().getMessage()).startsWith("The check exited with status 1");
        assertThat(check.getChanges().getProtectedFiles()).containsExactly("tests/sum.sh");
    }

    @Test
    void shouldFlagBuildFilesAndChargeNothingForANewTest() throws Exception {
        AgentFinished check = check(run(fork(), "echo 3 > sum; echo x: >> Makefile; seq 50 > tests/new.sh"));

        assertThat(check.getStatus()).isEqualTo("succeeded");
        assertThat(check.getChanges().getProtectedFiles()).isEmpty();
        assertThat(check.getChanges().getBuildFiles()).containsExactly("Makefile");
        assertThat(check.getChanges().getLinesOutsideTests()).isEqualTo(3);
    }

    @Test
    void shouldContinueFromAPredecessorsChanges() throws Exception {
        AgentFinished second = run(fork().setPatch(patchOf(run(fork(), "echo 3 > sum"))), "cat sum; echo y > extra");

        assertThat(second.getAnswer()).isEqualTo("3");
        assertThat(second.getChanges().getFiles()).containsExactly("extra", "sum");
    }

    @Test
    void shouldSaveThePatchOfAnAgentThatIsStopped() throws Exception {
        attempts.grant(
                "slow", Attempts.shell("echo 3 > sum; echo edited; sleep 600").setCheckout(fork().build()), null);
        var worker = new Worker(WorkerEnvironment.of(attempts.variables("slow", folder.resolve("slow"))), Timing.USUAL);
        Thread.ofPlatform().daemon().start(worker::run);
        attempts.awaitMessage("slow", "edited");

        worker.stop();

        assertThat(attempts.eventsOf("slow")
                        .getLast()
                        .getAgentSalvaged()
                        .getChanges()
                        .getFiles())
                .containsExactly("sum");
    }

    @Test
    void shouldServeNoBlobThatTheAssignmentDoesNotName() throws Exception {
        attempts.grant("nosy", Attempts.shell("echo here").setCheckout(fork().build()), null);
        assertThat(attempts.startWorker("nosy", folder.resolve("nosy")).get(1, TimeUnit.MINUTES))
                .isZero();
        WorkerEnvironment sandbox = WorkerEnvironment.of(attempts.variables("nosy", folder.resolve("nosy")));

        assertThatThrownBy(() -> BlobDownloader.fetch(sandbox, bundle, folder.resolve("other")))
                .hasMessageContaining("The assignment does not name it");
    }

    private static Checkout.Builder preparation(String setup, String check) {
        return Checkout.newBuilder()
                .setJob("prepare")
                .setRepository(Repository.newBuilder().setBundle(bundle).build())
                .setSetup(shell(setup))
                .setCheck(shell(check));
    }

    private static Checkout.Builder fork() {
        return Checkout.newBuilder()
                .setRepository(Repository.newBuilder()
                        .setBaseCommit(prepared.getChanges().getBaseCommit())
                        .build())
                .setSnapshot(prepared.getArtifacts().getFirst().getSha256())
                .setBranch("conclave/r-a");
    }

    private static AgentFinished check(AgentFinished agent) throws Exception {
        return run(fork().setJob("check").setCheck(shell(CHECK)).setPatch(patchOf(agent)), "");
    }

    private static String patchOf(AgentFinished agent) {
        assertThat(agent.getArtifacts())
                .as("%s", agent)
                .extracting(Artifact::getName)
                .containsExactly("changes.patch");
        return agent.getArtifacts().getFirst().getSha256();
    }

    private static AgentFinished run(Checkout.Builder checkout, String script) throws Exception {
        String run = "run-" + RUNS.incrementAndGet();
        return attempts.run(run, Attempts.shell(script).setCheckout(checkout.build()), folder.resolve(run));
    }

    private static String shell(String script) {
        return Json.MAPPER.writeValueAsString(List.of("sh", "-c", script));
    }

    private static String sh(String script) throws Exception {
        var builder = new ProcessBuilder("sh", "-ec", script).directory(folder.toFile());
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
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        assertThat(process.waitFor())
                .as(output + new String(process.getErrorStream().readAllBytes(), UTF_8))
                .isZero();
        return output.strip();
    }
}
