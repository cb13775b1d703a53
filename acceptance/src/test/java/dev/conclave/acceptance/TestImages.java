package dev.conclave.acceptance;

import static java.util.stream.Collectors.toMap;

import dev.conclave.testing.TestTools;
import java.nio.file.Path;
import java.util.Map;

/** The images of {@code compose.yaml} on the tests' engine: official ones, or stand-ins where none can be pulled. */
final class TestImages {
    private static Map<String, String> byVariable;

    private TestImages() {}

    /** Their names, by the variables of the compose file. The first call builds them. */
    static synchronized Map<String, String> byVariable() {
        if (byVariable == null) {
            TestTools.dockerHost();
            String script =
                    TestTools.checkout().resolve("infra/scripts/test-images").toString();
            byVariable = Command.tool(Path.of("target"), script)
                    .succeeded()
                    .out()
                    .lines()
                    .map(line -> line.split("=", 2))
                    .collect(toMap(pair -> pair[0], pair -> pair[1]));
            System.err.println("The images under test: " + byVariable);
        }
        return byVariable;
    }
}
