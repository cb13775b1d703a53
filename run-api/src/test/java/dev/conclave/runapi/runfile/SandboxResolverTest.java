package dev.conclave.runapi.runfile;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.conclave.runapi.Plans;
import dev.conclave.runapi.settings.TestSettings;
import dev.conclave.scheduler.plan.AgentPlan;
import dev.conclave.scheduler.plan.RunPlan;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SandboxResolverTest {
    private static final String PROFILES = """
            plain: {sandbox: {may_use: {backends: [docker, e2b], images: ['*']}}}
            own: {sandbox: {image: profile, memory_mb: 300, may_use: {backends: [docker, e2b], images: ['*']}}, limits: {timeout_seconds: 45}}
            narrow: {sandbox: {backend: docker}, agents: {a: {environment: local}}}
            """;

    private final TestSettings settings = new TestSettings()
            .backend("docker", "{default_template: backend, default_timeout_seconds: 50, default_memory_mb: 500}")
            .backend("bubblewrap", "{default_timeout_seconds: 51, default_memory_mb: 501}")
            .workflow("full", "{compute_backend: e2b, template: workflow, timeout_seconds: 40, max_concurrent: 7}")
            .workflow("slow", "{timeout_seconds: 900}")
            .workflow("quick", "{environment: local, compute_backend: e2b}");

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            profile: plain                                  |                          | auto backend 500 50
            profile: plain, sandbox: {backend: e2b}         |                          | e2b base 2048 600
            profile: own                                    |                          | auto profile 300 45
            profile: own, workflow: slow                    |                          | auto profile 300 45
            profile: plain, workflow: slow                  |                          | auto backend 500 900
            profile: own, workflow: full                    |                          | e2b workflow 300 40
            profile: own, workflow: full, timeout_seconds: 30, sandbox: {backend: docker, image: run} | | docker run 300 30
            profile: own, workflow: full, timeout_seconds: 30, sandbox: {image: run} | timeout_seconds: 20, sandbox: {image: agent} | e2b agent 300 20
            profile: narrow, workflow: full, sandbox: {backend: docker, image: backend} | | docker backend 500 40
            """)
    void shouldTakeEachValueFromTheFirstLevelThatHasIt(String run, String agent, String expected) {
        assertThat(describe(resolve(run, agent == null ? "" : agent, PROFILES))).isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            docker     |                   | docker bubblewrap  | auto backend 500 50
            docker     |                   | bubblewrap process | auto backend 501 51
            docker     |                   | process            | auto backend 500 50
            docker     | bubblewrap        | bubblewrap         | docker backend 500 50
            bubblewrap |                   | docker bubblewrap  | bubblewrap backend 501 51
            e2b        |                   | docker e2b         | e2b base 2048 600
            e2b        |                   |                    | e2b base 2048 600
            e2b        |                   | docker process     | auto backend 500 50
            e2b        | docker            | docker bubblewrap  | bubblewrap backend 501 51
            e2b        | docker bubblewrap | docker process     | e2b base 2048 600
            """)
    void shouldPreferTheDefaultAndFallOnlyToAnActiveBackendThatIsolates(
            String preferred, String inactive, String ready, String expected) {
        settings.backend(preferred, "{is_default: true}").ready(words(ready));
        for (String alias : words(inactive)) {
            settings.backend(alias, "{is_active: false}");
        }

        assertThat(describe(resolve("id: r", "", ""))).isEqualTo(expected);
    }

    @Test
    void shouldNotDropAnImageForADefaultThatUsesNone() {
        settings.backend("bubblewrap", "{is_default: true}");

        assertThat(describe(resolve("sandbox: {image: python}", "", ""))).isEqualTo("auto python 500 50");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            workflow: quick | model: m                     | true
            workflow: quick | environment: sandbox         | false
            workflow: quick | driver: command, command: [x] | false
            workflow: slow  | model: m                     | false
            id: none        | model: m                     | true
            """)
    void shouldPutTheWorkflowsEnvironmentBetweenTheAgentsAndTheProfiles(String run, String agent, boolean local) {
        RunPlan plan = resolve(run, agent, "default: {sandbox: {backend: e2b}, agents: {a: {environment: local}}}");

        assertThat(plan.agent("a").settings().runsLocally()).isEqualTo(local);
    }

    @Test
    void shouldTakeMaxConcurrentFromAWorkflowOnlyWhenItIsNamed() {
        assertThat(resolve("id: r", "", "").maxConcurrent()).isEqualTo(3);
        assertThat(resolve("workflow: full", "", "").maxConcurrent()).isEqualTo(7);
        assertThat(resolve("workflow: full, max_concurrent: 2", "", "").maxConcurrent())
                .isEqualTo(2);
    }

    @Test
    void shouldLetNoWorkflowPassTheProfile() {
        assertThatExceptionOfType(RefusedException.class)
                .isThrownBy(() -> resolve("profile: narrow, workflow: full", "", PROFILES))
                .satisfies(refusal -> {
                    assertThat(refusal.reason()).isEqualTo(RefusedException.Reason.TOO_WIDE);
                    assertThat(refusal.problems().getFirst().field()).isEqualTo("workflow");
                });
        assertThat(resolve("profile: narrow, workflow: quick", "", PROFILES)
                        .agent("a")
                        .settings()
                        .runsLocally())
                .isTrue();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            workflow: full          |                         | workflow
            sandbox: {backend: e2b} |                         | sandbox.backend
            id: r                   | sandbox: {backend: e2b} | agents[0].sandbox.backend
            """)
    void shouldRefuseABackendThatIsSwitchedOff(String run, String agent, String field) {
        settings.backend("e2b", "{is_active: false}");

        assertThatExceptionOfType(RefusedException.class)
                .isThrownBy(() -> resolve(run, agent == null ? "" : agent, ""))
                .satisfies(refusal -> assertThat(refusal.problems())
                        .singleElement()
                        .satisfies(problem -> {
                            assertThat(problem.field()).isEqualTo(field);
                            assertThat(problem.message()).contains("e2b is switched off");
                        }));
    }

    private RunPlan resolve(String run, String agent, String profiles) {
        return Plans.resolve(
                "{task: t, %s, agents: [{name: a, %s}]}".formatted(run, agent), profiles, settings.choices());
    }

    private static String describe(RunPlan plan) {
        AgentPlan agent = plan.agent("a");
        return "%s %s %d %d"
                .formatted(
                        agent.sandbox().backend(),
                        agent.sandbox().image(),
                        agent.sandbox().memoryMb(),
                        agent.timeoutSeconds());
    }

    private static String[] words(String text) {
        return text == null ? new String[0] : text.split(" ", -1);
    }
}
