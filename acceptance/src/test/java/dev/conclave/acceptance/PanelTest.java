package dev.conclave.acceptance;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.testing.TestTools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

/** Runs of command agents, from submission to result. */
@ExtendWith(SharedServer.Resolver.class)
class PanelTest {
    private final SharedServer server;
    private final Api api;

    PanelTest(SharedServer server) {
        this.server = server;
        this.api = server.api;
    }

    @Test
    void shouldRunTheHelloExampleUnchangedInContainers() {
        TestTools.dockerHost();

        JsonNode run = server.user
                .conclave("run", "--json", Installation.example("hello.yaml"))
                .succeeded()
                .json();

        assertThat(Api.texts(run.path("agents"), "/answer")).containsExactly("42", "42", "42");
        assertThat(Api.texts(run.path("agents"), "/backend")).containsOnly("docker");
        assertThat(Api.texts(run.path("denied_hosts"), "")).containsExactly("orders.example.test");
        Waiting.patiently()
                .untilAsserted(() ->
                        assertThat(server.containers()).doesNotContain(Api.texts(run.path("agents"), "/sandbox_id")));
    }

    @Test
    void shouldLeaveTheJavaOptionsOfAnImageToItsAgent(@TempDir Path context) throws IOException {
        Files.writeString(
                context.resolve("Dockerfile"), "FROM " + TestTools.image() + "\nENV JAVA_TOOL_OPTIONS=-XX:+UseG1GC\n");
        Command.tool(context, "env", "DOCKER_BUILDKIT=0", "docker", "build", "--tag", "conclave-test-java", ".")
                .succeeded();

        String answer = api.answer(
                SharedServer.script("docker", "echo $JAVA_TOOL_OPTIONS") + "sandbox: {image: conclave-test-java}");

        assertThat(answer).endsWith(" -XX:+UseG1GC");
    }

    @Test
    void shouldNotLetOneAgentsFailureFailTheOthers() {
        JsonNode run = api.run("""
                task: Answer
                profile: bubblewrap
                max_concurrent: 5
                agents:
                  - {name: good, replicas: 2, driver: command, command: [echo, "yes"]}
                  - {name: crashes, driver: command, command: [sh, -c, "echo out of luck >&2; exit 7"]}
                  - {name: missing, driver: command, command: [no-such-program]}
                  - {name: slow, driver: command, command: [sleep, "600"], timeout_seconds: 2}
                """);

        assertThat(run.path("status").asString()).isEqualTo("succeeded");
        assertThat(Api.texts(run.path("agents"), "/status"))
                .containsExactly("succeeded", "succeeded", "failed", "failed", "failed");
        assertThat(run.at("/agents/2/failure/message").asString()).contains("7", "out of luck");
        assertThat(run.at("/agents/3/failure/message").asString()).contains("no-such-program");
        assertThat(run.at("/agents/4/failure/kind").asString()).isEqualTo("timeout");
        assertThat(run.at("/result/consensus_level").asString()).isEqualTo("weak");
    }

    @Test
    void shouldRunNoMoreAgentsAtOnceThanAllowed() {
        JsonNode run = api.run(
                "{task: t, profile: bubblewrap, max_concurrent: 2, agents: [{name: a, replicas: 5, driver: command, command: [cat]}]}");

        int running = 0;
        for (String type : Api.texts(api.events(run.path("id").asString(), ""), "/type")) {
            running += type.equals("agent.started") ? 1 : type.equals("agent.finished") ? -1 : 0;
            assertThat(running).isBetween(0, 2);
        }
        assertThat(run.at("/result/answered").asInt()).isEqualTo(5);
    }

    @Test
    void shouldExitWithOneWhenNoAgentAnswers() throws IOException {
        Command.Outcome outcome = server.user
                .launch("run", "-")
                .input(SharedServer.script("bubblewrap", "exit 3").getBytes(UTF_8))
                .await();

        assertThat(outcome.exited(1).out()).contains("exit_code");
    }

    @ParameterizedTest
    @ValueSource(strings = {"docker", "bubblewrap"})
    void shouldCancelOnCtrlCAndLeaveNothing(String profile) throws IOException {
        Path file = server.user.write(
                "slow.yaml", SharedServer.script(profile, "echo underway; exec sleep 6017") + "id: ctrl-c-" + profile);
        Command command = server.user.launch("run", file.toString());
        command.awaitProgress("underway");

        command.interrupt();

        assertThat(command.await().exit()).isNotZero();
        JsonNode run = api.get("/runs/ctrl-c-" + profile);
        assertThat(run.path("status").asString()).isEqualTo("cancelled");
        assertThat(run.at("/agents/0/status").asString()).isEqualTo("cancelled");
        assertThat(api.liveAttempts()).isEmpty();
        assertThat(ProcessHandle.allProcesses()
                        .map(process -> process.info().commandLine().orElse("")))
                .noneMatch(line -> line.endsWith("sleep 6017"));
    }

    @Test
    void shouldTellAnAgentKilledForMemoryFromOneWhoseChildWas() {
        JsonNode killed = api.run(SharedServer.script("docker", "exec tail /dev/zero"));

        assertThat(killed.at("/agents/0/failure/kind").asString()).isEqualTo("out_of_memory");
        assertThat(api.answer(SharedServer.script("docker", "tail /dev/zero; echo child ended with $?")))
                .isEqualTo("child ended with 137");
    }

    @Test
    void shouldDeliverALargeTaskAndReturnALargeAnswerWhole() {
        String task = "é0123456789".repeat(27_000);

        String answer = api.answer(
                SharedServer.script("bubblewrap", "t=$(cat); for i in 1 2 3 4 5 6 7; do printf %s \"$t\"; done")
                        .replace("Run the script", task));

        assertThat(answer.equals(task.repeat(7))).isTrue();
    }

    @Test
    void shouldKeepEveryLineInOrderAndTheFilesThatWereLeft() {
        JsonNode run = api.run(SharedServer.script(
                "bubblewrap", "seq 3000; printf 'a\\0b\\377\\n' >&2; echo report > $CONCLAVE_OUT/report.txt"));
        String id = run.path("id").asString();

        List<String> lines = Api.texts(api.events(id, "type=message&agent=agent"), "/message/content");
        assertThat(lines)
                .containsSubsequence(IntStream.rangeClosed(1, 3000)
                        .mapToObj(Integer::toString)
                        .toList())
                .containsOnlyOnce("1500", "a\uFFFDb\uFFFD");
        assertThat(api.text(
                        "/artifacts/" + run.at("/agents/0/artifacts/0/sha256").asString()))
                .isEqualTo("report\n");
        assertThat(api.text("/runs/" + id + "/events").lines().filter(line -> line.startsWith("data:")))
                .hasSameSizeAs(api.events(id, ""));
    }

    @Test
    void shouldReturnTheFirstRunForTheSameIdAndContent() {
        String file = SharedServer.script("bubblewrap", "echo once") + "id: twice\n";
        JsonNode first = api.run(file);

        assertThat(api.run("# again\n" + file)).isEqualTo(first);
        assertThat(api.send("POST", "/runs", file.replace("once", "other")).statusCode())
                .isEqualTo(409);
    }
}
