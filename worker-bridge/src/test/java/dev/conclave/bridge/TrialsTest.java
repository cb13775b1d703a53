package dev.conclave.bridge;

import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.kit.blobs.BlobStore;
import dev.conclave.kit.text.Json;
import dev.conclave.protocol.CheckArtifacts;
import dev.conclave.schemas.AgentFinished;
import dev.conclave.schemas.Checkout;
import dev.conclave.schemas.Repository;
import dev.conclave.testing.TestPlatform;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/** The runs of the check that follow the first, with the real worker and git. Each script in tests/ is a test. */
@Tag("server")
class TrialsTest {
    private static final String RUNNER = """
            mkdir residue || exit 2
            status=0; echo '<testsuite>' > report.xml
            for test in tests/*; do
              if said=$(sh $test 2>&1); then body=; else body="<failure>$said</failure>"; status=1; fi
              echo "<testcase name='${test#*/}'>$body</testcase>" >> report.xml
            done
            echo '</testsuite>' >> report.xml; exit $status
            """;
    private static final String RUST = """
            pub fn add() {}

            #[cfg(test)]
            mod tests {
                #[test]
                fn adds() { assert!(true); }
            }
            """;
    private static final Map<String, String> FILES = Map.of(
            "run.sh",
            RUNNER,
            "calc.sh",
            "add() { echo $(($1 + $2)); }\n",
            "tests/add",
            ". ./calc.sh\n[ $(add 1 2) = 3 ]\n",
            "lib.rs",
            RUST);
    private static final AtomicInteger RUNS = new AtomicInteger();

    private static TestPlatform platform;
    private static Attempts attempts;
    private static BlobStore blobs;
    private static AgentFinished prepared;

    @TempDir
    static Path folder;

    @BeforeAll
    static void prepare() throws Exception {
        platform = TestPlatform.create("{}");
        attempts = new Attempts(platform);
        blobs = platform.start(BridgeApplication.SERVICE).getBean(BlobStore.class);
        Checkout preparation = Checkout.newBuilder()
                .setJob("prepare")
                .setRepository(Repository.newBuilder().build())
                .setCheck(shell("sh run.sh"))
                .setReport("report.xml")
                .build();
        prepared = attempts.run(
                "base",
                Attempts.shell("")
                        .setFiles(Json.MAPPER.writeValueAsString(FILES))
                        .setCheckout(preparation),
                folder.resolve("base"));
    }

    @AfterAll
    static void stop() throws Exception {
        platform.close();
    }

    @Test
    void shouldRunItsOwnTestsAndThenEachRivalsInACleanedWorkspace() throws Exception {
        String own = patch("echo 'mul() { echo $(($1 + $2)); }' >> calc.sh; " + test("own", "[ $(mul 2 2) = 4 ]"));
        String strict = patch("echo 'mul() { echo $(($1 * $2)); }' >> calc.sh; echo '[ $(mul 2 3) = 6 ]' >> tests/add");
        String helped =
                patch("echo 'twice() { :; }' >> calc.sh; " + test("helper", "twice") + test("plain", "add 1 1"));
        String untested = patch("echo >> calc.sh");

        JsonNode found = findings(check(own, "sh run.sh", strict, helped, untested));

        assertThat(found.at("/own/new_passed").toString()).isEqualTo("[\"own\"]");
        assertThat(found.path("rivals").propertyNames()).containsExactly(strict, helped);
        assertThat(found.at("/rivals/" + strict + "/old_failed").toString()).isEqualTo("[\"add\"]");
        assertThat(found.at("/rivals/" + helped + "/new_passed").toString()).isEqualTo("[\"plain\"]");
        assertThat(found.at("/rivals/" + helped + "/new_failed").toString()).isEqualTo("{\"helper\":[\"twice\"]}");
    }

    @Test
    void shouldNameWhatAPatchBreaksAndRunNothingMore() throws Exception {
        JsonNode found = findings(check(patch("echo 'add() { :; }' > calc.sh; " + test("own", "true")), "sh run.sh"));

        assertThat(found.at("/broken/first").toString()).isEqualTo("[\"add\"]");
        assertThat(found.has("own")).isFalse();
    }

    @Test
    void shouldNotCountNewFilesOfTestsThatTheCheckNeverRuns() throws Exception {
        String own = patch("mkdir spec; echo false > spec/own");
        String rival = patch("mkdir spec; echo false > spec/rival");

        JsonNode found = findings(check(own, "sh run.sh", rival));

        assertThat(found.path("has_tests").booleanValue()).isFalse();
        assertThat(found.path("rivals")).isEmpty();
    }

    @Test
    void shouldNotCountATestThatWasGuttedAsEvidence() throws Exception {
        String gutted = patch("echo true > tests/add");
        String rewritten = patch("printf 'assert() { [ $1 = $2 ]; }; assert 4 4' > tests/add");

        JsonNode found = findings(check(patch("echo >> calc.sh"), "sh run.sh", gutted, rewritten));

        assertThat(found.path("rivals").propertyNames()).containsExactly(rewritten);
        assertThat(findings(check(gutted, "sh run.sh")).path("has_tests").booleanValue())
                .isFalse();
    }

    @Test
    void shouldFlagOnlyATestThatWasWeakened() throws Exception {
        AgentFinished longer = check(patch("echo '[ $(add 0 0) = 0 ]' >> tests/add"), "sh run.sh");
        AgentFinished removed = check(patch("git mv tests/add tests/other"), "sh run.sh");

        assertThat(longer.getChanges().getProtectedFiles()).isEmpty();
        assertThat(removed.getChanges().getProtectedFiles()).containsExactly("tests/add");
        assertThat(findings(removed).at("/own/dropped/first").toString()).isEqualTo("[\"add\"]");
    }

    @Test
    void shouldSwapTheTestsInsideARustSource() throws Exception {
        String edit = "sed -i -e '1a pub fn mul() { /* %s code */ }' -e '/^mod/a #[test] fn by_%1$s() {}' lib.rs";
        String rival = patch(edit.formatted("rival"));
        String weakener = patch("sed -i 's/assert!(true)//' lib.rs");
        String check =
                "grep 'own code' lib.rs && grep adds lib.rs && [ $(grep -c by_ lib.rs) = 1 ] && ! grep by_rival lib.rs";

        AgentFinished outcome = check(patch(edit.formatted("own")), check, rival);

        assertThat(outcome.getChanges().getLinesOutsideTests()).isEqualTo(1);
        assertThat(findings(outcome).path("weakened")).isEmpty();
        assertThat(findings(outcome).at("/own/passed").booleanValue()).isTrue();
        assertThat(findings(outcome).at("/rivals/" + rival + "/passed").booleanValue())
                .isFalse();
        assertThat(findings(check(weakener, "true")).path("weakened").toString())
                .isEqualTo("[\"lib.rs\"]");
    }

    private static String test(String name, String line) {
        return "printf '. ./calc.sh\\n%s\\n' '" + line + "' > tests/" + name + "; ";
    }

    private static String patch(String script) throws Exception {
        return artifact(run(workspace(), script), "changes.patch");
    }

    private static AgentFinished check(String patch, String command, String... rivals) throws Exception {
        return run(
                workspace()
                        .setJob("check")
                        .setCheck(shell(command))
                        .setReport("report.xml")
                        .setBaseTests(artifact(prepared, CheckArtifacts.BASE_TESTS))
                        .setPatch(patch)
                        .setRivals(List.of(rivals)),
                "");
    }

    private static JsonNode findings(AgentFinished check) {
        return Json.MAPPER.readTree(blobs.read(artifact(check, CheckArtifacts.FINDINGS)));
    }

    private static Checkout.Builder workspace() {
        return Checkout.newBuilder()
                .setRepository(Repository.newBuilder()
                        .setBaseCommit(prepared.getChanges().getBaseCommit())
                        .build())
                .setSnapshot(artifact(prepared, "snapshot.zip"))
                .setBranch("conclave/r-a");
    }

    private static String artifact(AgentFinished outcome, String name) {
        return outcome.getArtifacts().stream()
                .filter(artifact -> artifact.getName().equals(name))
                .findFirst()
                .orElseThrow(() -> new AssertionError("No " + name + " in " + outcome))
                .getSha256();
    }

    private static AgentFinished run(Checkout.Builder checkout, String script) throws Exception {
        String run = "run-" + RUNS.incrementAndGet();
        return attempts.run(run, Attempts.shell(script).setCheckout(checkout.build()), folder.resolve(run));
    }

    private static String shell(String script) {
        return Json.MAPPER.writeValueAsString(List.of("sh", "-c", script));
    }
}
