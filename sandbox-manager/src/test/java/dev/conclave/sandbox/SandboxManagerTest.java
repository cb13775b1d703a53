package dev.conclave.sandbox;

import static dev.conclave.sandbox.backend.TestMachine.mount;
import static dev.conclave.sandbox.backend.TestMachine.soon;
import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.kit.events.Attempt;
import dev.conclave.kit.tokens.Tokens;
import dev.conclave.sandbox.backend.TestMachine;
import dev.conclave.sandbox.docker.DockerBackend;
import dev.conclave.sandbox.docker.TestEngine;
import dev.conclave.schemas.AgentFinished;
import dev.conclave.schemas.AgentStarted;
import dev.conclave.schemas.AgentTask;
import dev.conclave.schemas.BackendState;
import dev.conclave.schemas.Event;
import dev.conclave.schemas.Heartbeat;
import dev.conclave.schemas.LiveAttempt;
import dev.conclave.schemas.ManagerState;
import dev.conclave.schemas.Topics;
import dev.conclave.testing.TestPlatform;
import dev.conclave.testing.TestTools;
import dev.conclave.testing.TopicProbe;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.context.ConfigurableApplicationContext;

/** The service on a real broker and real backends. The test is the scheduler, and a script stands in for the worker. */
@Tag("server")
class SandboxManagerTest {
    private static final String SILENT = "exec sleep 600";

    @TempDir
    static Path temp;

    private static TestEngine engine;
    private static TestPlatform platform;
    private static ConfigurableApplicationContext service;
    private static TopicProbe<Event> events;
    private static TopicProbe<Heartbeat> heartbeats;
    private static int runs;

    private final List<AgentTask> published = new ArrayList<>();

    @BeforeAll
    static void start() throws Exception {
        engine = new TestEngine();
        TestMachine.write(temp.resolve("worker/id"), "1", "rw-------");
        TestMachine.write(
                temp.resolve("worker/bin/java"),
                "#!/bin/bash\n[ -e /task/script ] || exec sleep 600\n. /task/script",
                "rwx------");
        System.setProperty("conclave.worker", temp.resolve("worker").toString());
        platform = TestPlatform.create("sandbox: {slots: 3, warm: 0}", TestEngine.environment(), Clock.systemUTC());
        service = platform.start(SandboxManagerApplication.SERVICE);
        events = platform.probe(Topics.EVENTS);
        heartbeats = platform.probe(Topics.HEARTBEATS);
    }

    @AfterAll
    static void stop() throws Exception {
        System.clearProperty("conclave.worker");
        if (platform != null) {
            platform.close();
            engine.close();
        }
    }

    @AfterEach
    void shouldLeaveNothingOnceTheTasksAreWithdrawn() {
        published.forEach(SandboxManagerTest::withdraw);

        soon().untilAsserted(() -> {
            assertThat(state().getAttempts()).isEmpty();
            assertThat(engine.containersOf(platform.platform().node())).isEmpty();
            assertThat(platform.platform().home().folder("attempts")).isEmptyDirectory();
            assertThat(platform.platform().home().folder("sandboxes/bubblewrap"))
                    .isEmptyDirectory();
        });
    }

    @Test
    void shouldKnowItsBackendsInItsFirstHeartbeat() {
        ManagerState first = heartbeats.await(_ -> true).getManager();

        assertThat(first.getSlots()).isEqualTo(3);
        assertThat(first.getBackends())
                .filteredOn(BackendState::getReady)
                .extracting(BackendState::getAlias)
                .containsExactly("docker", "bubblewrap", "process");
    }

    @Test
    void shouldStartTheWorkerWithATokenAndAnnounceItsHash() throws IOException {
        AgentTask task = send(task(
                "auto",
                "echo \"$@\" > /task/args; printf $CONCLAVE_SANDBOX_TOKEN > /task/t; touch /task/ready; " + SILENT));

        AgentStarted started = started(task);

        awaitFile(task, "ready");
        assertThat(started.getTokenSha256())
                .isEqualTo(Tokens.sha256(Files.readString(folder(task).resolve("t"))));
        assertThat(folder(task).resolve("args"))
                .hasContent("@/conclave/runtime/jvm.options -XX:AOTCache=/conclave/runtime/worker.aot"
                        + " -jar /conclave/runtime/app/worker.jar");
        assertThat(started.getBackend()).isEqualTo("docker");
        assertThat(started.getImage()).isEqualTo(TestTools.image());
        assertThat(started.getPrompt()).isEqualTo("the task");
        assertThat(started.getPolicy()).isEqualTo(task.getPolicy());
        soon().untilAsserted(() -> assertThat(state().getAttempts())
                .extracting(LiveAttempt::getSandboxId)
                .containsExactly(started.getSandboxId()));
    }

    @Test
    void shouldRunALocalAgentWithNoBackendAndIgnoreAnotherNodesTask() throws IOException {
        AgentTask foreign = send(task("bubblewrap", SILENT).setManager("another"));
        AgentTask.Builder local = task("docker", SILENT);
        local.getAssignment().setEnvironment("local");

        AgentStarted started = started(send(local));

        assertThat(started.getEnvironment()).isEqualTo("local");
        assertThat(started.getBackend()).isNull();
        assertThat(started.getSandboxId()).isNull();
        assertThat(eventsOf(foreign)).isEmpty();
    }

    @Test
    void shouldLetTheWorkerFlushAtTheTimeOutAndThenReport() throws IOException {
        AgentTask task = send(task("bubblewrap", "trap 'touch /task/flushed; exit 143' TERM; sleep 600 & wait")
                .setTimeoutSeconds(2));

        assertThat(finished(task).getFailure().getKind()).isEqualTo("timeout");
        assertThat(folder(task).resolve("flushed")).exists();
        assertThat(started(task).getUnenforced()).contains("memory_mb", "cpus");
    }

    @Test
    void shouldHaveKilledAContainerBeforeItReportsTheCancel() throws IOException {
        AgentTask task = send(task("docker", "trap '' TERM; " + SILENT));
        String container = started(task).getSandboxId();

        send(AgentTask.newBuilder(task).setStarted(true).setDesired("stopped").setStopReason("cancelled"));

        assertThat(finished(task).getStatus()).isEqualTo("cancelled");
        assertThat(stateOf(container)).isEqualTo("exited");
    }

    @Test
    void shouldReportADeadSandboxWithItsLastWordsOrItsMemoryKill() throws IOException {
        AgentTask crashed = send(task("bubblewrap", "echo no such class >&2; exit 9"));
        AgentTask.Builder greedy = task("bubblewrap", "exec tail /dev/zero");
        greedy.getSandbox().setMemoryMb(32);

        assertThat(finished(send(greedy)).getFailure().getKind()).isEqualTo("out_of_memory");
        assertThat(finished(crashed).getFailure().getKind()).isEqualTo("sandbox");
        assertThat(finished(crashed).getFailure().getMessage()).contains("exit code 9", "no such class");
    }

    @Test
    void shouldRefuseAMountOfTheHomeOrTheEnginesSocket() throws IOException {
        Path socket = DockerBackend.sockets(TestEngine.environment()).getFirst();
        for (Path source : List.of(platform.platform().home().root(), socket)) {
            AgentTask.Builder task = task("auto", SILENT);
            task.getSandbox().setMounts(List.of(mount(source, "/mnt", true)));

            assertThat(finished(send(task)).getFailure().getMessage()).contains(source + " is refused");
        }
    }

    @Test
    void shouldFallBackToBubblewrapAndSaySoOnce() throws IOException {
        var tasks = new ArrayList<AgentTask>();
        for (String backend : List.of("auto", "auto", "docker")) {
            AgentTask.Builder task = task(backend, SILENT);
            task.getSandbox().setImage(TestEngine.unpullable());
            tasks.add(send(task));
        }

        assertThat(tasks.subList(0, 2))
                .allMatch(task -> started(task).getBackend().equals("bubblewrap"));
        assertThat(finished(tasks.getLast()).getFailure().getMessage()).contains("could not be pulled");
        assertThat(events.all().stream().map(Event::getNotice).filter(Objects::nonNull))
                .anyMatch(notice -> notice.getLevel().equals("progress"))
                .filteredOn(notice -> notice.getLevel().equals("warning"))
                .singleElement()
                .matches(notice -> notice.getText().contains("Using bubblewrap"));
    }

    @Test
    void shouldHoldBackAnAttemptUntilItHasASlotAndIsNotPaused() throws IOException {
        AgentTask paused = send(task("bubblewrap", SILENT).setDesired("paused"));
        var running = new ArrayList<AgentTask>();
        for (int i = 0; i < 3; i++) {
            running.add(send(task("bubblewrap", SILENT)));
            started(running.getLast());
        }
        send(AgentTask.newBuilder(paused).setDesired("running"));
        AgentTask revoked = send(task("bubblewrap", SILENT));
        send(AgentTask.newBuilder(revoked).setDesired("stopped").setStopReason("revoked"));

        assertThat(finished(revoked).getFailure().getKind()).isEqualTo("revoked");
        assertThat(eventsOf(paused)).isEmpty();
        withdraw(running.getFirst());
        assertThat(started(paused).getBackend()).isEqualTo("bubblewrap");
    }

    @Test
    void shouldAdoptItsContainersAfterARestartAndLoseTheRest() throws IOException {
        AgentTask adopted = send(task("docker", SILENT));
        AgentTask ended = send(task("docker", SILENT));
        AgentTask lost = send(task("bubblewrap", SILENT));
        String container = started(adopted).getSandboxId();
        started(ended);
        started(lost);
        send(AgentTask.newBuilder(adopted).setStarted(true).setDesired("paused"));
        soon().until(() -> stateOf(container).equals("paused"));

        service.close();
        withdraw(ended);
        // As if the manager had died just after a resume.
        engine.client().unpauseContainerCmd(container).exec();
        Files.writeString(temp.resolve("worker/id"), "2");
        service = platform.start(SandboxManagerApplication.SERVICE);

        assertThat(finished(lost).getFailure().getKind()).isEqualTo("lost");
        soon().until(() -> engine.containersOf(platform.platform().node()).equals(List.of(container)));
        assertThat(stateOf(container)).isEqualTo("paused");
        assertThat(platform.platform().home().folder("runtimes").toFile().list())
                .hasSize(2);
        send(AgentTask.newBuilder(adopted).setStarted(true));
        soon().until(() -> stateOf(container).equals("running"));
        send(AgentTask.newBuilder(adopted).setStarted(true).setTimeoutSeconds(1));
        assertThat(finished(adopted).getFailure().getKind()).isEqualTo("timeout");
        assertThat(eventsOf(adopted)).extracting(Event::getType).containsExactly("agent.started", "agent.finished");
    }

    private AgentTask.Builder task(String backend, String script) throws IOException {
        String run = "run-" + runs++;
        Path folder = TestMachine.write(temp.resolve(run).resolve("script"), script, "rw-r--r--")
                .getParent();
        Files.setPosixFilePermissions(folder, PosixFilePermissions.fromString("rwxrwxrwx"));
        return TestTasks.task(run)
                .setManager(platform.platform().node())
                .setSandbox(TestMachine.spec(backend, TestTools.image())
                        .setMounts(List.of(mount(folder, "/task", false)))
                        .build());
    }

    private AgentTask send(AgentTask.Builder builder) {
        AgentTask task = builder.build();
        published.add(task);
        platform.publish(Topics.AGENT_TASKS, Attempt.of(task).key(), task);
        return task;
    }

    private static void withdraw(AgentTask task) {
        platform.publish(Topics.AGENT_TASKS, Attempt.of(task).key(), null);
    }

    private static AgentStarted started(AgentTask task) {
        Event event = events.await(e -> e.getRunId().equals(task.getRunId()) && e.getNotice() == null);
        assertThat(event.getAgentFinished()).isNull();
        return event.getAgentStarted();
    }

    private static AgentFinished finished(AgentTask task) {
        return events.await(event -> event.getRunId().equals(task.getRunId()) && event.getAgentFinished() != null)
                .getAgentFinished();
    }

    private static List<Event> eventsOf(AgentTask task) {
        return events.all().stream()
                .filter(event -> event.getRunId().equals(task.getRunId()))
                .toList();
    }

    private static ManagerState state() {
        heartbeats.await(_ -> true);
        return heartbeats.all().getLast().getManager();
    }

    private static String stateOf(String container) {
        return engine.client().inspectContainerCmd(container).exec().getState().getStatus();
    }

    private static Path folder(AgentTask task) {
        return temp.resolve(task.getRunId());
    }

    private static void awaitFile(AgentTask task, String name) {
        soon().until(() -> Files.exists(folder(task).resolve(name)));
    }
}
