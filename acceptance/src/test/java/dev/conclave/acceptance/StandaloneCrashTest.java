package dev.conclave.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.testing.Privileges;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInfo;
import org.junit.jupiter.api.Timeout;

/** All services in one process with the embedded broker and Postgres, whose home is a small file system of its own. */
@Timeout(value = 6, unit = TimeUnit.MINUTES)
class StandaloneCrashTest {
    @Test
    @Tag("slow")
    void shouldGoOnFromTheSameHomeAfterAKillAndAfterAFullDisk(TestInfo test) throws Exception {
        var chaos = new Chaos(test);
        try (var deployment = new Deployment()) {
            Privileges.requireRoot("mount a file system");
            // Which part meets the full disk first, and so what it logs, is chance.
            var user = new Installation("").mayLogError("ERROR");
            String home = user.home().toString();
            Command.tool(user.folder(), "mount", "-t", "tmpfs", "-o", "size=400m,mode=700", "tmpfs", home)
                    .succeeded();
            try {
                // After the mount, or the engine would not see it.
                user.with("DOCKER_HOST", deployment.newEngine().host());
                user.configure(deployment.common().replace("server.log", "../server.log") + "sandbox: {warm: 0}\n");
                Member server = deployment.add("whole", user, List.of());
                server.start();
                CountingRun contained = CountingRun.begin(deployment, 2, CountingRun.SPEND, "");

                kill(deployment, server, chaos);
                contained.awaitProgress();
                fillTheDisk(server, chaos);

                contained.awaitProgress();
                contained.assertUnharmed();
                Leftovers.assertNone(deployment);
            } finally {
                user.conclave("stop");
                Command.tool(user.folder(), "umount", "--lazy", home).succeeded();
                // Beside the home, the log outlasts the full disk. In it, it is kept with the other tests' logs.
                Command.tool(user.folder(), "mv", "server.log", home);
            }
        }
    }

    private static void kill(Deployment deployment, Member server, Chaos chaos) throws Exception {
        CountingRun mortal = CountingRun.begin(deployment, 2, CountingRun.SPEND, "profile: bubblewrap");
        CountingRun brief = CountingRun.brief(deployment, "");
        assertThat(brief.submitTo(deployment.api())).isEqualTo(202);
        chaos.awaitMoment();

        server.kill();
        server.start();

        brief.assertUnharmed();
        assertThat(Api.texts(mortal.assertSucceeds().path("agents"), "/attempt"))
                .containsOnly("2");
    }

    private static void fillTheDisk(Member server, Chaos chaos) throws IOException, InterruptedException {
        Path ballast = server.user.home().resolve("ballast");
        ProcessHandle process = server.user.serverProcess();
        chaos.awaitMoment();

        Command.Outcome filling =
                Command.tool(server.user.folder(), "dd", "if=/dev/zero", "of=" + ballast, "bs=1M", "count=400");

        assertThat(filling.exited(1).err()).contains("No space left");
        server.awaitExitOf(process);
        assertThat(server.launch().await().exited(1).err())
                .contains("is full", server.user.home().toString());
        Files.delete(ballast);
        server.start();
    }
}
