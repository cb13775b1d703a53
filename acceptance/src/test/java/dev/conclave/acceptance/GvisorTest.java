package dev.conclave.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.testing.PrivateEngine;
import dev.conclave.testing.TestTools;
import dev.conclave.testing.models.Reply;
import dev.conclave.testing.models.ScriptedProvider;
import java.io.IOException;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Docker sandboxes with a kernel of their own, by Debian's {@code runsc}. */
@Tag("slow")
class GvisorTest {

    @Test
    void shouldRunAnAgentUnderGvisorAndNameTheFlagThatARuntimeLacks() throws IOException {
        try (var engine = new PrivateEngine("""
            {"runtimes": {"runsc": {"path": "%1$s", "runtimeArgs": ["--network=none", "--host-uds=open"]},
                          "bare": {"path": "%1$s", "runtimeArgs": ["--network=none"]}}}""".formatted(TestTools.runsc()));
                var provider = ScriptedProvider.start(_ -> Reply.text("through the gateway"));
                var user = new Installation(BenchServer.models(provider) + """
                        sandbox: {warm: 0}
                        profiles:
                          default: {sandbox: {backend: docker, image: "%1$s", runtime: runsc}}
                          bare: {sandbox: {backend: docker, image: "%1$s", runtime: bare}}
                        """.formatted(TestTools.image()))
                        .with("DOCKER_HOST", engine.host())) {
            user.conclave("start").succeeded();

            String answer = user.api().answer(BenchServer.runFile("sh", "-c", """
                    echo "$(dmesg | head -n 1) $(curl -sS $CONCLAVE_GATEWAY/v1/messages -H 'content-type: application/json' \\
                      -d '{"model": "claude-bench", "max_tokens": 10, "messages": [{"role": "user", "content": "Hi"}]}')"
                    """));

            assertThat(answer).contains("Starting gVisor", "through the gateway");
            assertThat(user.conclave("doctor").exited(1).out().replaceAll("\\s+", " "))
                    .contains("runsc is on the engine", "The runtime bare lacks --host-uds=open");
        }
    }
}
