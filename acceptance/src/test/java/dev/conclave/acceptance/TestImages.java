package dev.conclave.acceptance;

import static java.util.stream.Collectors.toMap;

import dev.conclave.testing.TestTools;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;

/** The images of {@code compose.yaml} on the tests' engine: official ones, or stand-ins where none can be pulled. */
final class TestImages {
    private static Map<String, String> byVariable;

    private TestImages() {}

    /** Their names, by the variables of the compose file. The first call builds them. */
    static synchronized Map<String, String> byVariable() {
        if (byVariable == null) {
            byVariable = build();
        }
        return byVariable;
    }

    /** The same, with what only the Helm chart has. */
    static Map<String, String> forChart() {
        return build("--chart");
    }

    private static Map<String, String> build(String... options) {
        TestTools.dockerHost();
        String script =
                TestTools.checkout().resolve("infra/scripts/test-images").toString();
        Map<String, String> names = Command.tool(
                        Path.of("target"),
                        Stream.concat(Stream.of(script), Stream.of(options)).toArray(String[]::new))
                .succeeded()
                .out()
                .lines()
                .map(line -> line.split("=", 2))
                .collect(toMap(pair -> pair[0], pair -> pair[1]));
        System.err.println("The images under test: " + names);
        return names;
    }
}
