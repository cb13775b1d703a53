package dev.conclave.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A machine that gives the server no time, which a stopped process stands for. */
@Tag("slow")
class StalledServerTest {
    /** Longer than Kafka's usual session of a broker, and than the services allow between two heartbeats. */
    private static final Duration STALL = Duration.ofSeconds(20);

    @Test
    void shouldAcceptAndFinishRunsAcrossAStallAndComeBackAfterAKill() throws Exception {
        try (var user = new Installation("profiles: {default: {sandbox: {backend: bubblewrap}}}\n")) {
            // The consumers lose their places in their groups, and take them again.
            user.mayLogError("The coordinator is not aware of this member")
                    .mayLogError("Fatal commit error after revocation");
            user.conclave("start").succeeded();
            Api api = user.api();
            String going = api.submit(runFile("echo up >&2; sleep 10; echo 42"));
            api.awaitEvent(going, "type=message");
            ProcessHandle server = user.serverProcess();

            CompletableFuture<String> submitted;
            signal(user, "STOP", server);
            try {
                submitted = CompletableFuture.supplyAsync(() -> api.submit(runFile("echo 42")));
                Thread.sleep(STALL);
            } finally {
                signal(user, "CONT", server);
            }

            for (String id : List.of(submitted.join(), going)) {
                assertThat(api.await(id).at("/result/final_answer").asString()).isEqualTo("42");
            }
            assertThat(api.events(going, "type=agent.started")).hasSize(1);

            server.destroyForcibly();
            server.onExit().join();
            user.conclave("start").succeeded();
            assertThat(user.api().answer(runFile("echo 42"))).isEqualTo("42");
        }
    }

    private static String runFile(String script) {
        return "{task: Answer, agents: [{driver: command, command: [sh, -c, '" + script + "']}]}";
    }

    private static void signal(Installation user, String name, ProcessHandle process) {
        Command.tool(user.folder(), "sh", "-c", "kill -s " + name + " " + process.pid());
    }
}
