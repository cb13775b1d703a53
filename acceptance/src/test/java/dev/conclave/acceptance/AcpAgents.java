package dev.conclave.acceptance;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.conclave.testing.TestTools;
import java.nio.file.Files;
import java.nio.file.Path;

/** What {@code infra/acp-agents/install} makes, beside the other tools. */
final class AcpAgents {
    private AcpAgents() {}

    /** The folders of its programs, for the start of a PATH. */
    static String path() {
        Path agents = TestTools.nodeModules().getParent().resolveSibling("acp-agents");
        assumeTrue(
                Files.exists(agents.resolve("installed.json")) || "true".equals(System.getenv("CI")),
                "This test needs " + agents + ". Run it with 'make test-all'.");
        return agents.resolve("node/bin") + ":" + agents.resolve("node_modules/.bin");
    }
}
