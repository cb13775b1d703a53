package dev.conclave.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.testing.TestTools;
import dev.conclave.testing.models.Reply;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** The web console in Chromium. The steps are in {@code src/test/resources/console}. */
@ExtendWith(SharedServer.Resolver.class)
class ConsoleTest {
    @Test
    void shouldWatchAndSteerRunsInABrowser(SharedServer server) {
        server.provider.script(request -> request.toolResults().isEmpty()
                ? Reply.toolCall("shell", "{\"command\": \"echo $((6 * 7))\"}").using(100_000, 0, 0)
                : Reply.text("The answer is 42").using(100_000, 0, 0));

        Command.Outcome outcome = browse(server.user, server.api, "journeys.mjs");

        assertThat(outcome.succeeded().out())
                .contains("# fail 0", "# skipped 0")
                .doesNotContain("# pass 0");
    }

    /** Runs a script of the console's tests against the server. */
    static Command.Outcome browse(Installation user, Api api, String script) {
        return browse(user, api, script, Map.of());
    }

    static Command.Outcome browse(Installation user, Api api, String script, Map<String, String> scene) {
        Path scripts = TestTools.checkout().resolve("acceptance/src/test/resources/console");
        var environment = new HashMap<>(scene);
        environment.putAll(Map.of(
                "PICTURES",
                Path.of("target/console").toAbsolutePath().toString(),
                "PATH",
                System.getenv("PATH"),
                "HOME",
                user.folder().toString(),
                "NODE_PATH",
                TestTools.nodeModules().toString(),
                "CONCLAVE_URL",
                api.base().toString(),
                "CONCLAVE_TOKEN",
                api.token()));
        List<String> line =
                List.of("node", "--test-reporter=tap", scripts.resolve(script).toString());
        return new Command(line, environment, user.folder()).await(Duration.ofMinutes(4));
    }
}
