package dev.conclave.runapi.profiles;

import static dev.conclave.runapi.Plans.resolve;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.conclave.runapi.Plans;
import dev.conclave.runapi.runfile.RefusedException;
import dev.conclave.scheduler.plan.RunAccess;
import dev.conclave.scheduler.plan.RunPlan;
import dev.conclave.schemas.Mount;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ProfilesTest {
    private static final String PROFILES = """
            default:
              sandbox:
                memory_mb: 512
                mounts: [{source: data, target: /data}]
                may_use: {backends: [docker], images: ["python:*"]}
              limits: {max_cost_usd: 20, max_agents: 4, timeout_seconds: 300}
              network: {allow: [Docs.Example.test.], may_allow: ["*.example.org", "preset:pypi"], allow_private: [10.0.0.0/8]}
              apis: [tracker]
              tools: {web_fetch: {allow: [docs.example.test]}}
              agents: {reviewer: {model: small, tools: [fs], env: {A: "1", B: "1"}}}
            closed:
              network: {mode: private, allow: [a.test]}
            ajar:
              network: {mode: private, may_allow: ["*"]}
            open:
              network: {mode: public}
            """;

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            network: {allow: [example.org]}                | network.may_allow
            network: {allow: ["a.example.org:8443"]}       | network.may_allow
            network: {allow: ["preset:npm"]}               | network.may_allow
            network: {mode: public}                        | network.may_allow
            profile: closed, network: {mode: allowlist}    | network.may_allow
            profile: closed, network: {allow: [a.test]}    | network.may_allow
            sandbox: {backend: process}                    | sandbox.may_use.backends
            sandbox: {image: "node:22"}                    | sandbox.may_use.images
            max_cost_usd: 20.01                            | limits.max_cost_usd
            timeout_seconds: 301                           | limits.timeout_seconds
            agents: [{replicas: 5}]                        | limits.max_agents
            agents: [{timeout_seconds: 301}]               | limits.timeout_seconds
            synthesis: {strategy: custom, agent: {sandbox: {backend: bubblewrap}}} | sandbox.may_use.backends
            """)
    void shouldRefuseMoreThanTheProfileGives(String keys, String setting) {
        assertThatThrownBy(() -> resolve(run(keys), PROFILES))
                .hasMessageEndingWith(setting)
                .extracting("reason")
                .isEqualTo(RefusedException.Reason.TOO_WIDE);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            network: {}                                                   | allowlist | [docs.example.test]
            network: {allow: ["*.a.example.org", pypi.org, docs.example.test]} | allowlist | [docs.example.test, *.a.example.org, pypi.org]
            network: {mode: private}                                      | private   | []
            network: {mode: allowlist}, sandbox: {backend: auto, image: conclave-sandbox} | allowlist | [docs.example.test]
            profile: ajar, network: {allow: [a.test]}                     | allowlist | [a.test]
            profile: ajar, network: {mode: allowlist}                     | allowlist | []
            profile: closed                                               | private   | []
            profile: open                                                 | public    | []
            profile: open, network: {mode: allowlist, allow: [a.test]}    | allowlist | [a.test]
            """)
    void shouldResolveTheNetwork(String keys, String mode, String allow) {
        RunAccess access = resolve(run(keys), PROFILES).access();

        assertThat(access.networkMode()).isEqualTo(mode);
        assertThat(access.allow()).hasToString(allow);
    }

    @Test
    void shouldApplyTheProfileToARunThatAsksForNothing() {
        RunPlan plan = resolve(run("agents: [{replicas: 4}]"), PROFILES);

        assertThat(plan.maxCostUsd()).isEqualByComparingTo("20");
        assertThat(plan.agent("agent-1").timeoutSeconds()).isEqualTo(300);
        assertThat(plan.agent("agent-1").sandbox().toSpec().getMounts())
                .containsExactly(new Mount("/etc/conclave/data", "/data", true));
        assertThat(plan.access().toPolicy())
                .extracting("allowPrivate", "apis", "toolAllow", "providerTools")
                .containsExactly(
                        List.of("10.0.0.0/8"),
                        List.of("tracker"),
                        Map.of("web_fetch", List.of("docs.example.test")),
                        false);
    }

    @Test
    void shouldTakeAValueFromTheAgentThenTheRunThenTheProfile() {
        RunPlan plan = resolve(run("""
                max_cost_usd: 20, sandbox: {backend: docker, image: "python:3.11"},
                agents: [{name: reviewer, replicas: 2, env: {B: "2"}, sandbox: {image: "python:3.12"}}, {name: other}]"""), PROFILES);

        assertThat(plan.agent("reviewer-2").sandbox())
                .extracting("backend", "image", "memoryMb")
                .containsExactly("docker", "python:3.12", 512);
        assertThat(plan.agent("other").sandbox().image()).isEqualTo("python:3.11");
        assertThat(plan.agent("reviewer-2").settings())
                .extracting("model", "tools", "env")
                .containsExactly("small", List.of("fs"), Map.of("A", "1", "B", "2"));
    }

    @Test
    void shouldDropADefaultThatTheDriverHasNoUseFor() {
        assertThat(resolve(run("agents: [{name: reviewer, driver: command, command: [ls]}]"), PROFILES)
                        .agent("reviewer")
                        .settings())
                .extracting("model", "tools", "output")
                .containsExactly(null, null, "text");
    }

    @Test
    void shouldGiveTheOperatorAnythingButNoIsolation() {
        RunPlan plan = resolve(run("network: {mode: public, allow: [a.test]}, sandbox: {backend: docker, image: any}"));

        assertThat(plan.access().networkMode()).isEqualTo("public");
        assertThatThrownBy(() -> resolve(run("sandbox: {backend: process}")))
                .extracting("reason")
                .isEqualTo(RefusedException.Reason.TOO_WIDE);
    }

    @Test
    void shouldInventNoDefaultProfileBesideTheOperatorsOwn() {
        assertThatThrownBy(() -> resolve(run("max_concurrent: 1"), "strict: {}"))
                .hasMessageContaining("use one of: strict");
    }

    @Test
    void shouldCallAFileInvalidThatIsAlsoTooWide() {
        assertThatThrownBy(() -> resolve(run("max_cost_usd: 21, x: 1"), PROFILES))
                .extracting("reason")
                .isEqualTo(RefusedException.Reason.INVALID);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            git: {repositories: [shop]}                    | must be OWNER/NAME
            apis: [trakcer]                                | Did you mean 'tracker'?
            network: {allow: ["https://api.example.test/v1"]} | write 'api.example.test'
            network: {allow_private: [10.0.0.1]}           | not a CIDR range
            sandbox: {mounts: [{source: a, target: /b/..}]} | absolute path below the root
            sandbox: {mounts: [{target: /b}]}              | source: is required
            sandbox: {mounts: [{source: a, target: b}]}    | absolute path below the root
            tools: {shell: {}}                             | tools.shell: is not a known key
            agents: {a: {replicas: 2}}                     | replicas: is not a known key
            """)
    void shouldRefuseAFaultyProfile(String keys, String message) {
        assertThatThrownBy(() -> Plans.profiles("default: {" + keys + "}")).hasMessageContaining(message);
    }

    @Test
    void shouldRefuseAProfileWithAFaultyNameOrTooManyHosts() {
        assertThatThrownBy(() -> Plans.profiles("a/b: {network: {allow: [" + "a.test, ".repeat(501) + "]}}"))
                .hasMessageContaining("not a valid name")
                .hasMessageContaining("more than 500 entries");
    }

    private static String run(String keys) {
        return "{task: t, " + keys + (keys.contains("agents:") ? "}" : ", agents: [{}]}");
    }
}
