package dev.conclave.testing;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Assumptions;

/** What {@code make test} sets up for the tests. A test that finds it missing is skipped loudly, or fails in CI. */
public final class TestTools {
    private TestTools() {}

    /** The address of a container engine that answers. */
    public static String dockerHost() {
        image();
        return required("DOCKER_HOST", "container engine");
    }

    /** A small Debian image on that engine, with apt, curl, git and procps. */
    public static String image() {
        return required("CONCLAVE_TEST_IMAGE", "container engine");
    }

    /** The {@code node_modules} with the packages of {@code infra/test-tools}. Their commands are in {@code .bin}. */
    public static Path nodeModules() {
        return Path.of(required("CONCLAVE_TEST_TOOLS", "folder of agent CLIs"), "node_modules");
    }

    /** SeaweedFS's program. */
    public static Path weed() {
        return program("weed");
    }

    /** The connection pooler. */
    public static Path pgbouncer() {
        return program("pgbouncer");
    }

    /** Prometheus's checker. */
    public static Path promtool() {
        return program("promtool");
    }

    /** The folder with a {@code pg_dump} and its kin that are as new as the tests' Postgres. Only for {@code make chaos}. */
    public static Path postgresTools() {
        return Path.of(required("CONCLAVE_TEST_POSTGRES_TOOLS", "pg_dump 18"));
    }

    /** A file that {@code infra/model-tools/install} makes, such as {@code python/bin/python}. */
    public static Path modelTool(String name) {
        String cache = System.getenv().getOrDefault("XDG_CACHE_HOME", System.getenv("HOME") + "/.cache");
        Path file = Path.of(cache, "conclave/model-tools", name);
        return Files.exists(file) ? file : missing("This test needs " + file + ". Run it with 'make test-all'.");
    }

    /** A file in the Python environment of {@code infra/python-tools}, such as {@code bin/python}. */
    public static Path pythonTool(String name) {
        return Path.of(required("CONCLAVE_TEST_TOOLS", "Python environment"))
                .resolveSibling("python-tools")
                .resolve(name);
    }

    /** gVisor's runtime. */
    public static Path runsc() {
        return program("runsc");
    }

    /** The root of the checkout. */
    public static Path checkout() {
        return Path.of(System.getProperty("conclave.checkout"));
    }

    private static String required(String variable, String what) {
        String value = System.getenv(variable);
        if (value != null) {
            return value;
        }
        return missing("This test needs a " + what + ", and " + variable + " is not set. Run it with 'make test'.");
    }

    /** A program on the PATH. */
    private static Path program(String name) {
        return Stream.of(System.getenv("PATH").split(":"))
                .map(folder -> Path.of(folder, name))
                .filter(Files::isExecutable)
                .findFirst()
                .orElseGet(() -> missing("This test needs " + name + " on the PATH. Run it with 'make test'."));
    }

    @SuppressWarnings("TypeParameterUnusedInFormals") // It never returns.
    private static <T> T missing(String reason) {
        if ("true".equals(System.getenv("CI"))) {
            throw new AssertionError(reason);
        }
        System.err.println("SKIPPED: " + reason);
        return Assumptions.abort(reason);
    }
}
