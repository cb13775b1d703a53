package dev.conclave.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.kit.text.Json;
import dev.conclave.testing.TestTools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/** The archive as a plain user has it: unpacked read-only under a name with a space, and with no Java on the path. */
@Tag("slow")
class DistributionTest {
    private static final String NOBODY = "65534";

    @TempDir
    private static Path folder;

    private static Path tree;
    private static Path userHome;
    private static Path link;

    @BeforeAll
    static void unpack() throws IOException {
        Files.setPosixFilePermissions(folder, PosixFilePermissions.fromString("rwxr-xr-x"));
        String archive =
                pack("archive", folder.resolve("dist")).succeeded().out().strip();
        Command.tool(folder.resolve("dist"), "sha256sum", "--check", archive + ".sha256")
                .succeeded();

        tree = Files.createDirectory(folder.resolve("my programs"));
        tool("tar", "-xzf", archive, "--strip-components=1", "-C", tree.toString());
        tool("chmod", "-R", "a-w", tree.toString());
        link = Files.createSymbolicLink(folder.resolve("conclave"), tree.resolve("bin/conclave"));

        userHome = Files.createDirectory(folder.resolve("user"));
        Files.writeString(userHome.resolve("conclave.yaml"), "server: {port: 0}");
        if (isRoot()) {
            tool("chown", NOBODY + ":" + NOBODY, userHome.toString());
        }
        conclave("start").succeeded();
    }

    @AfterAll
    static void stop() throws IOException {
        try {
            conclave("stop").succeeded();
        } finally {
            tool("chmod", "-R", "u+w", tree.toString());
        }
    }

    @Test
    void shouldRunTheExampleWithNoCheckout() throws IOException {
        JsonNode run = conclave(
                        "run", "--json", tree.resolve("examples/hello.yaml").toString())
                .succeeded()
                .json();

        assertThat(Api.texts(run.path("agents"), "/answer")).containsExactly("42", "42", "42");
        assertThat(Api.texts(run.path("agents"), "/backend")).containsOnly("bubblewrap");
        conclave("audit", "verify").succeeded();

        Path server = Path.of("/proc", serverRecord().path("pid").asString());
        assertThat(Files.getAttribute(server, "unix:uid")).isNotEqualTo(0);
        assertThat(Files.readString(server.resolve("cmdline")))
                .startsWith(tree.toRealPath().resolve("java/bin/java").toString())
                .doesNotContain(TestTools.checkout().toString());
    }

    @Test
    void shouldKeepItsStartUpCachesUsableWhereItIsUnpacked() {
        for (String command : List.of("runs", "serve")) {
            var help = new Command(
                    List.of(link.toString(), command, "--help"),
                    Map.of("PATH", "/usr/bin:/bin", "CONCLAVE_JAVA_OPTIONS", "-Xlog:class+load"),
                    folder);

            assertThat(help.await().succeeded().out()).containsPattern("dev.conclave.*Main source: shared objects");
        }
    }

    @Test
    void shouldKeepTheWorkersCacheUsable() {
        Path worker = tree.resolve("worker");

        // In this mode a JVM that cannot use its cache does not start.
        Command.Outcome outcome = Command.tool(
                folder,
                worker.resolve("bin/java").toString(),
                "@" + worker.resolve("jvm.options"),
                "-XX:AOTMode=on",
                "-XX:AOTCache=" + worker.resolve("worker.aot"),
                "-jar",
                worker.resolve("app/worker.jar").toString());

        assertThat(outcome.exited(2).err()).startsWith("The worker cannot start");
    }

    @Test
    void shouldSendItsOwnDockerfileToTheEngine() {
        var command = new Command(
                List.of(link.toString(), "image", "build", "--base", "Not-An-Image"),
                Map.of("PATH", "/usr/bin:/bin", "HOME", folder.toString(), "DOCKER_HOST", TestTools.dockerHost()),
                folder);

        assertThat(command.await().exited(1).err()).contains("FROM ${BASE}", "must be lowercase");
    }

    @Test
    void shouldGiveAnotherProjectTheLibrariesWithoutSpring(@TempDir Path work) throws IOException {
        tool("cp", "-R", "--no-preserve=mode", tree + "/examples", tree + "/maven", work.toString());
        Path project = work.resolve("examples/java-client");
        var environment = new HashMap<>(System.getenv());
        environment.put("JAVA_HOME", System.getProperty("java.home"));
        environment.put("CONCLAVE_URL", serverRecord().path("url").asString());
        environment.put(
                "CONCLAVE_TOKEN",
                Files.readString(home().resolve("admin.token")).strip());

        // The user's local repository supplies the plugins, and is not written to.
        List<String> build = List.of(
                TestTools.checkout().resolve("mvnw").toString(),
                "--batch-mode",
                "-Dmaven.repo.local=" + work.resolve("repository"),
                "-Dmaven.repo.local.tail=" + Path.of(System.getProperty("user.home"), ".m2/repository"),
                "compile",
                "dependency:copy-dependencies");
        environment.put("MAVEN_OPTS", "-XX:TieredStopAtLevel=1");
        new Command(build, environment, project).await().succeeded();
        List<String> ask = List.of(
                tree.resolve("java/bin/java").toString(),
                "-cp",
                "target/classes:target/dependency/*",
                "example.Ask",
                "../hello.yaml");

        assertThat(new Command(ask, environment, project).await().succeeded().out())
                .contains("succeeded: 42", "As a record");
        try (Stream<Path> listed = Files.list(project.resolve("target/dependency"))) {
            List<Path> jars = listed.toList();
            assertThat(jars).noneMatch(jar -> jar.getFileName().toString().contains("spring"));
            assertThat(jars.stream().mapToLong(jar -> jar.toFile().length()).sum())
                    .as("the bytes of %s", jars)
                    .isLessThan(10 << 20);
        }
        try (Stream<Path> files = Files.walk(tree.resolve("maven"))) {
            assertThat(files.filter(file -> file.toString().endsWith(".pom")))
                    .hasSize(2)
                    .allSatisfy(pom -> assertThat(pom).content().doesNotContain("<parent>", "spring"));
        }
    }

    @Test
    void shouldInstallOverItselfAndRemoveOnlyItself(@TempDir Path prefix) throws IOException {
        Path other =
                Files.writeString(Files.createDirectory(prefix.resolve("bin")).resolve("other"), "");
        Path old = Files.createDirectories(prefix.resolve("lib/conclave/product"));
        Files.writeString(old.resolve("conclave.jar"), "");
        Files.writeString(old.resolve("of-an-earlier-release.jar"), "");

        pack("install", prefix).succeeded();

        assertThat(tool(prefix.resolve("bin/conclave").toString(), "--help")).contains("serve");
        assertThat(old.resolve("of-an-earlier-release.jar")).doesNotExist();

        pack("uninstall", prefix).succeeded();

        assertThat(prefix.resolve("lib")).isEmptyDirectory();
        assertThat(prefix.resolve("bin").toFile().listFiles()).containsExactly(other.toFile());
    }

    @Test
    void shouldNotReplaceAnotherProgramOfItsName(@TempDir Path prefix) throws IOException {
        Path other =
                Files.writeString(Files.createDirectory(prefix.resolve("bin")).resolve("conclave"), "mine");

        assertThat(pack("install", prefix).exited(1).err()).contains(other + " is not the link");
        assertThat(pack("uninstall", prefix).exited(1).err()).contains(other + " is not the link");
        assertThat(other).hasContent("mine");
    }

    @Test
    void shouldSendUsersOfOtherSystemsToCompose(@TempDir Path programs) throws IOException {
        Path uname = Files.writeString(programs.resolve("uname"), "#!/bin/sh\necho Darwin\n");
        Files.setPosixFilePermissions(uname, PosixFilePermissions.fromString("rwx------"));
        List<String> run = List.of("make", "--directory", TestTools.checkout().toString(), "run");

        for (Map<String, String> system : List.of(
                Map.of("PATH", programs + ":/usr/bin:/bin", "HOME", programs.toString()),
                Map.of("PATH", "/usr/bin:/bin", "OS", "Windows_NT"))) {
            assertThat(new Command(run, system, programs).await().exited(2).err())
                    .contains("need Linux", "docker compose up");
        }
    }

    private static Command.Outcome conclave(String... arguments) throws IOException {
        var line = new ArrayList<String>();
        if (isRoot()) {
            line.addAll(List.of("setpriv", "--reuid", NOBODY, "--regid", NOBODY, "--clear-groups"));
        }
        line.add(link.toString());
        line.addAll(List.of(arguments));
        Map<String, String> environment = Map.of(
                "PATH",
                "/usr/bin:/bin",
                "HOME",
                userHome.toString(),
                "JAVA_HOME",
                "/no/java/here",
                "CONCLAVE_CONFIG",
                userHome.resolve("conclave.yaml").toString(),
                "CONCLAVE_JAVA_OPTIONS",
                "-XX:TieredStopAtLevel=1",
                "DOCKER_HOST",
                "unix://" + userHome.resolve("no-engine.sock"));
        return new Command(line, environment, userHome).await();
    }

    private static Command.Outcome pack(String verb, Path target) {
        String script = TestTools.checkout().resolve("infra/scripts/package").toString();
        // They take a minute, so only the archive gets them.
        String caches = "STARTUP_CACHES=" + (verb.equals("archive") ? "yes" : "no");
        return new Command(List.of("env", caches, script, verb, target.toString()), System.getenv(), folder)
                .await(Duration.ofMinutes(6));
    }

    private static String tool(String... line) {
        return Command.tool(folder, line).succeeded().out();
    }

    private static Path home() {
        return userHome.resolve(".local/share/conclave");
    }

    private static JsonNode serverRecord() throws IOException {
        return Json.MAPPER.readTree(Files.readString(home().resolve("server.json")));
    }

    private static boolean isRoot() throws IOException {
        return Files.getAttribute(Path.of("/proc/self"), "unix:uid").equals(0);
    }
}
