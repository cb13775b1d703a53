package dev.conclave.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.testing.TestTools;
import dev.conclave.testing.models.ModelRequest;
import dev.conclave.testing.models.Reply;
import dev.conclave.testing.models.ScriptedProvider;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import tools.jackson.databind.JsonNode;

/**
 * The README's best of N on published projects, with the real Claude Code and Codex in each run. Every project gets a
 * bug on one backend, and a feature that no test asks for on the other.
 */
@Timeout(value = 25, unit = TimeUnit.MINUTES)
class ThirdPartyProjectsTest {
    private static final List<String> AGENTS = List.of("claude-code-1", "codex", "claude-code-2");
    private static final Pattern AGENT =
            Pattern.compile("on the branch conclave/\\S+?-(" + String.join("|", AGENTS) + ")");
    private static final String IMAGE = "conclave-test-toolchains";

    private static ScriptedProvider provider;
    private static RegistryMirror mirror;
    private static Installation user;

    private Path folder;

    @BeforeAll
    static void install() throws Exception {
        provider = ScriptedProvider.start(_ -> Reply.text("unscripted"));
        mirror = new RegistryMirror();
        user = new Installation("").withAgentClis().with("DOCKER_HOST", TestTools.dockerHost());
        // A container gets these from mounts. Under bubblewrap, the machine's own come first.
        Path toolchains = TestTools.nodeModules().resolve("../../toolchains").normalize();
        user.with("PATH", user.environment().get("PATH") + ":" + toolchains.resolve("bin"));
        user.write(
                "Dockerfile",
                "FROM %s\nENV PATH=/opt/tools/bin:/usr/bin:/bin JAVA_HOME=/opt/tools/lib/jvm OPENSSL_CONF=/opt/tools/ssl/openssl.cnf CGO_ENABLED=0\n"
                        .formatted(TestTools.image()));
        sh(user.folder(), "docker build --quiet --network none --tag " + IMAGE + " - <Dockerfile");
        user.configure("""
                providers:
                  anthropic: {api: anthropic, base_url: "%1$s", api_key: made-up}
                  openai: {api: openai, base_url: "%1$s/v1", api_key: made-up}
                gateway: {hosts: {%2$s: 127.0.0.1}}
                profiles:
                  bubblewrap: {sandbox: {backend: bubblewrap}, network: %3$s}
                  docker:
                    sandbox: {backend: docker, image: %4$s, mounts: [{source: "%5$s", target: /opt/tools}]}
                    network: %3$s
                """.formatted(
                        provider.url(),
                        RegistryMirror.HOST,
                        "{may_allow: ['*'], allow_private: [127.0.0.1/32]}",
                        IMAGE,
                        toolchains));
        user.conclave("start").succeeded();
    }

    @AfterAll
    static void uninstall() throws IOException {
        try (ScriptedProvider _ = provider;
                RegistryMirror _ = mirror) {
            user.close();
        }
    }

    @Test
    void shouldMendABugOfAnNpmPackage() throws IOException {
        mendTheBug(ThirdPartyProject.NPM, "bubblewrap");
    }

    @Test
    void shouldAddAFeatureToAnNpmPackage() throws IOException {
        JsonNode first = addTheFeature(ThirdPartyProject.NPM, "docker");
        provider.script(request -> request.mentions(">> README.md")
                ? Reply.text("It is documented.")
                : ShellCall.of(request, "echo It counts words. >> README.md"));

        JsonNode next = user.launch(
                        "run",
                        "--from",
                        first.path("id").asString(),
                        "--agents",
                        "1",
                        "--task",
                        "Now document it",
                        "--json")
                .await(Duration.ofMinutes(5))
                .succeeded()
                .json();

        assertThat(provider.requests()).allMatch(request -> request.mentions("Add a function that counts words"));
        user.conclave("apply", next.path("id").asString(), "--repo", folder.toString())
                .succeeded();
        assertThat(folder.resolve("README.md")).content().containsOnlyOnce("It counts words.");
        assertThat(sh(folder, "git diff")).contains("two  words");
    }

    @Test
    @Tag("slow")
    void shouldMendABugOfAPythonPackage() throws IOException {
        mendTheBug(ThirdPartyProject.PIP, "docker");
    }

    @Test
    @Tag("slow")
    void shouldAddAFeatureToAPythonPackage() throws IOException {
        addTheFeature(ThirdPartyProject.PIP, "bubblewrap");
    }

    @Test
    @Tag("slow")
    void shouldMendABugOfAMavenProject() throws IOException {
        mendTheBug(ThirdPartyProject.MAVEN, "bubblewrap");
    }

    @Test
    @Tag("slow")
    void shouldAddAFeatureToAMavenProject() throws IOException {
        addTheFeature(ThirdPartyProject.MAVEN, "docker");
    }

    @Test
    @Tag("slow")
    void shouldMendABugOfAGoModule() throws IOException {
        mendTheBug(ThirdPartyProject.GO, "docker");
    }

    @Test
    @Tag("slow")
    void shouldAddAFeatureToAGoModule() throws IOException {
        addTheFeature(ThirdPartyProject.GO, "bubblewrap");
    }

    /** The first deletes the failing tests, the second misses, and the third mends the fault. */
    private void mendTheBug(ThirdPartyProject project, String backend) throws IOException {
        ThirdPartyProject.Bug bug = project.bug();
        download(project);
        sh(folder, bug.replace(bug.right(), bug.broken()));
        String broken = bug.broken().replace("[", "\\[");
        sh(folder, "git -c user.name=u -c user.email=u@example.test commit -qam Break");

        JsonNode run = bestOfThree(
                project,
                backend,
                "Fix the failing test",
                List.of(
                        "rm " + bug.failingTests(),
                        bug.replace(broken, bug.stillBroken()),
                        bug.replace(broken, bug.right())));

        assertThat(outcomes(run)).as("%s", run.path("result")).containsExactly("failed_check", "failed_check", "won");
        applyAndRunTheSuite(project, run);
        assertThat(sh(folder, "git diff HEAD~ --stat"))
                .as("what differs from the published project")
                .isEmpty();
    }

    /** The first is short, wrong and passes its own test. The second is right. The third fails its own test. */
    private JsonNode addTheFeature(ThirdPartyProject project, String backend) throws IOException {
        ThirdPartyProject.Feature feature = project.feature();
        download(project);

        JsonNode run = bestOfThree(
                project,
                backend,
                "Add a function that counts words",
                List.of(
                        feature.add(feature.naive(), "two words"),
                        feature.add(feature.right(), "two  words"),
                        feature.add(feature.naive(), "two   words")));

        assertThat(outcomes(run)).as("%s", run.path("result")).containsExactly("passed", "won", "flagged");
        applyAndRunTheSuite(project, run);
        assertThat(sh(folder, "git diff"))
                .contains(feature.right().lines().toList().getLast().strip(), "two  words");
        return run;
    }

    private void download(ThirdPartyProject project) throws IOException {
        Path downloads = Files.createTempDirectory(user.folder(), "download");
        sh(
                downloads,
                "curl -fsSL --retry 3 -o source %s; echo '%s  source' | sha256sum --check"
                        .formatted(project.url(), project.sha256()));
        sh(downloads, project.unpack());
        folder = downloads.resolve("project");
        sh(folder, "git init -q; git add -A; git -c user.name=u -c user.email=u@example.test commit -qm Publish");
    }

    private JsonNode bestOfThree(ThirdPartyProject project, String backend, String task, List<String> work) {
        provider.script(request -> act(request, work));
        JsonNode run = user.launch(
                        "run",
                        "--repo",
                        folder.toString(),
                        "--profile",
                        backend,
                        "--task",
                        task,
                        "--agent",
                        "claude-code",
                        "--agent",
                        "codex",
                        "--agent",
                        "claude-code",
                        "--allow",
                        mirror.authority(),
                        "--setup",
                        project.setup().replace("MIRROR", mirror.url()),
                        "--check",
                        project.check(),
                        "--max-cost",
                        "5",
                        "--json")
                .await(Duration.ofMinutes(20))
                .succeeded()
                .json();
        assertThat(Api.texts(run.path("agents"), "/status")).as("%s", run).containsOnly("succeeded");
        assertThat(Api.texts(run.path("agents"), "/provider")).containsExactly("anthropic", "openai", "anthropic");
        assertThat(Api.texts(run.path("agents"), "/backend")).containsOnly(backend);
        return run;
    }

    /** In the order of the agents. */
    private static List<String> outcomes(JsonNode run) {
        List<String> standings = Api.texts(run.at("/result/standings"), "/agent");
        return AGENTS.stream()
                .map(agent -> run.at("/result/standings/" + standings.indexOf(agent) + "/outcome")
                        .asString())
                .toList();
    }

    private void applyAndRunTheSuite(ThirdPartyProject project, JsonNode run) {
        user.conclave("apply", run.path("id").asString(), "--repo", folder.toString())
                .succeeded();
        sh(folder, project.suite().replace("MIRROR", mirror.loopbackUrl()));
    }

    /** Each agent is known by the branch that it is told of. */
    private static Reply act(ModelRequest request, List<String> work) {
        Matcher agent = AGENT.matcher(request.body().toString());
        if (!request.toolResults().isEmpty() || !agent.find()) {
            return Reply.text("It is done.");
        }
        return ShellCall.of(request, work.get(AGENTS.indexOf(agent.group(1))));
    }

    /** Its output is kept outside the folder, which may be a checkout. */
    private static String sh(Path folder, String script) {
        String path = "export JAVA_HOME=\"%1$s/lib/jvm\" PATH=\"$PATH:%1$s/bin\"\n"
                .formatted(TestTools.nodeModules().resolve("../../toolchains"));
        List<String> line = List.of("sh", "-ec", path + "cd \"$0\"\n" + script, folder.toString());
        return new Command(line, System.getenv(), user.folder())
                .await(Duration.ofMinutes(10))
                .succeeded()
                .out()
                .strip();
    }
}
