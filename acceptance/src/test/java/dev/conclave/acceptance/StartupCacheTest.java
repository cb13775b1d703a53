package dev.conclave.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.testing.TestTools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The caches that the build made, in an installation of links that a test may damage. */
class StartupCacheTest {
    private static final String FROM_CACHE = " source: shared objects file";
    private static final String CLIENT_CLASS = "dev.conclave.client.RunQuery";

    @TempDir
    Path root;

    @BeforeEach
    void install() throws IOException {
        Path checkout = TestTools.checkout();
        Command.tool(root, "sh", "-ec", """
                        mkdir bin
                        cp "$0/bin/conclave" bin/
                        ln -s "$0/infra" .
                        ln -s "$1" java
                        cp -Rs "$0/standalone/target/product" "$0/standalone/target/startup" .
                        """, checkout.toString(), System.getProperty("java.home"))
                .succeeded();
    }

    /** JUnit would warn of each link that it removes. */
    @AfterEach
    void removeLinks() {
        Command.tool(root, "find", ".", "-type", "l", "-delete").succeeded();
    }

    @Test
    void shouldLoadTheClassesOfBothKindsOfCommandFromACache() throws IOException {
        assertThat(classesLoadedBy("runs")).contains(CLIENT_CLASS + FROM_CACHE);
        assertThat(classesLoadedBy("serve")).contains("dev.conclave.standalone.Main" + FROM_CACHE);
    }

    @Test
    void shouldNotBeGivenTheCacheOfOtherJars() throws IOException {
        Path jar = only(root.resolve("product/lib"), "client-");
        Files.setLastModifiedTime(replaceByCopy(jar), FileTime.from(Instant.EPOCH));

        assertThat(classesLoadedBy("runs"))
                .contains(CLIENT_CLASS + " source: file:")
                .contains("java.lang.Object" + FROM_CACHE);
    }

    @Test
    void shouldWorkInSilenceWithACacheThatIsDamaged() throws IOException {
        Files.writeString(replaceByCopy(only(root.resolve("startup"), "client-")), "damaged");

        assertThat(classesLoadedBy("runs")).contains(CLIENT_CLASS + " source: file:");
    }

    /** Asks for the command's help, which must be all that is printed. */
    private String classesLoadedBy(String command) throws IOException {
        Path log = Files.createTempDirectory(root, "log-").resolve("classes");
        Command.Outcome outcome = new Command(
                        List.of(root.resolve("bin/conclave").toString(), command, "--help"),
                        Map.of("PATH", "/usr/bin:/bin", "CONCLAVE_JAVA_OPTIONS", "-Xlog:class+load:file=" + log),
                        root)
                .await()
                .succeeded();
        assertThat(outcome.out()).startsWith("Usage: conclave " + command).doesNotContain("][");
        assertThat(outcome.err()).isEmpty();
        return Files.readString(log);
    }

    private static Path only(Path folder, String prefix) throws IOException {
        try (Stream<Path> files = Files.list(folder)) {
            return files.filter(file -> file.getFileName().toString().startsWith(prefix))
                    .findFirst()
                    .orElseThrow();
        }
    }

    private static Path replaceByCopy(Path link) throws IOException {
        Path target = link.toRealPath();
        Files.delete(link);
        return Files.copy(target, link);
    }
}
