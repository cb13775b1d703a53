package dev.conclave.testing;

import java.nio.file.Path;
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

    /** The root of the checkout. */
    public static Path checkout() {
        return Path.of(System.getProperty("conclave.checkout"));
    }

    private static String required(String variable, String what) {
        String value = System.getenv(variable);
        if (value != null) {
            return value;
        }
        String reason = "This test needs a " + what + ", and " + variable + " is not set. Run it with 'make test'.";
        if ("true".equals(System.getenv("CI"))) {
            throw new AssertionError(reason);
        }
        System.err.println("SKIPPED: " + reason);
        return Assumptions.abort(reason);
    }
}
