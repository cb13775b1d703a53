package dev.conclave.runapi.runfile;

import static dev.conclave.runapi.Plans.parse;
import static dev.conclave.runapi.Plans.resolve;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.assertj.core.api.Assertions.tuple;

import dev.conclave.kit.document.Problem;
import dev.conclave.kit.tokens.Tokens;
import dev.conclave.runapi.Plans;
import dev.conclave.runapi.agents.DefaultModels;
import dev.conclave.runapi.settings.TestSettings;
import dev.conclave.scheduler.plan.AgentPlan;
import dev.conclave.scheduler.plan.RunPlan;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RunFileTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            task: ' '                                  | task                     | is empty
            agents: []                                 | agents                   | list at least one
            id: a b                                    | id                       | not a valid name
            taks: x                                    | taks                     | Did you mean 'task'?
            workflow: research                         | workflow                 | is not known
            profile: defualt                           | profile                  | Did you mean 'default'?
            max_concurrent: -1                         | max_concurrent           | from 1 to
            max_cost_usd: -0.5                         | max_cost_usd             | from 0 to
            timeout_seconds: soon                      | timeout_seconds          | whole number
            files: {../x: y}                           | files.../x               | inside the workspace
            files: {/etc/x: y}                         | files./etc/x             | inside the workspace
            files: {'a\\b': y}                         | files.a\\b               | backslash
            files: {a/: y}                             | files.a/                 | names a folder
            files: {a: y, ./a: z}                      | files../a                | second name for a
            files: {a: y, a.b: y, a/b: z}              | files.a                  | also the folder of a/b
            metadata: {a: [b]}                         | metadata.a               | must be text
            sandbox: {backend: lxc}                    | sandbox.backend          | not known
            sandbox: {image: 'a b'}                    | sandbox.image            | not an image's name
            sandbox: {backend: bubblewrap, image: x}   | sandbox.image            | has no effect
            network: {allow: ['https://a.test/v1']}    | network.allow[0]         | write 'a.test'
            network: {mode: private, allow: [a.test]}  | network.allow            | has no effect
            synthesis: {strategy: verified}            | synthesis.check          | is required
            synthesis: {model: m}                      | synthesis.model          | has no effect
            synthesis: {agent: {}}                     | synthesis.agent          | has no effect
            synthesis: {strategy: custom}              | synthesis.agent          | is required
            agents: [{name: a}, {name: a}]             | agents[1].name           | earlier agent
            agents: [{name: a, replicas: 2}, {name: a-2}] | agents[1].name        | both give an agent named 'a-2'
            agents: [{replicas: 200}, {name: b}]       | agents                   | limits.request_agents
            agents: [{replicas: 0}]                    | agents[0].replicas       | from 1 to 200
            check: [make]                              | check                    | It belongs under synthesis.
            agents: [{max_cost_usd: 1}]                | agents[0].max_cost_usd   | It belongs at the top level.
            synthesis: {strategy: vote}                | synthesis.strategy       | Did you mean 'voting'?
            agents: [{driver: claude, options: {}}]    | agents[0].driver         | Did you mean 'claude-code'?
            agents: [{role: analist}]                  | agents[0].role           | Did you mean 'analyst'?
            agents: [{model: --help}]                  | agents[0].model          | not a model's name
            agents: [{tools: [shel]}]                  | agents[0].tools[0]       | Did you mean 'shell'?
            agents: [{driver: command}]                | agents[0].command        | is required
            agents: [{driver: command, command: []}]   | agents[0].command        | names no program
            agents: [{driver: command, command: ls -l}] | agents[0].command       | must be a list
            agents: [{driver: command, command: ["a\\0"]}] | agents[0].command[0] | NUL
            agents: [{command: [ls]}]                  | agents[0].command        | use driver: acp or command
            agents: [{driver: command, command: [ls], model: m}] | agents[0].model | has no effect
            agents: [{driver: claude-code, tools: [fs]}] | agents[0].tools        | has no effect
            agents: [{driver: codex, max_turns: 5, options: {x: 1}}] | agents[0].options.x      | not a known key
            agents: [{options: {args: []}}]            | agents[0].options        | claude-code or codex
            agents: [{driver: codex, environment: local}] | agents[0].environment | only with the builtin driver
            agents: [{environment: local, tools: [fs]}] | agents[0].tools         | one model call
            agents: [{env: {A=B: c}}]                  | agents[0].env.A=B        | not a variable's name
            agents: [{env: {CONCLAVE_RUN: c}}]         | agents[0].env.CONCLAVE_RUN | reserved
            agents: [{working_directory: a/../..}]     | agents[0].working_directory | inside the workspace
            agents: [{name: a}, {after: [aa]}]         | agents[1].after[0]       | Did you mean 'a'?
            agents: [{name: a, after: [a]}]            | agents[0].after          | cycle: a after a
            agents: [{output_schema: text}]            | agents[0].output_schema  | must be a JSON Schema
            agents: [{output_schema: {type: objekt}}]  | agents[0].output_schema  | not a valid JSON Schema
            agents: [{output_schema: {pattern: '('}}]  | agents[0].output_schema  | not a valid JSON Schema
            agents: [{output_schema: {$ref: '#/$defs/no'}}] | agents[0].output_schema | not a valid JSON Schema
            agents: [{output_schema: {items: {$ref: other.json}}}] | agents[0].output_schema | another document
            agents: [{output_schema: {$schema: mine}}] | agents[0].output_schema  | unknown draft
            """)
    void shouldNameTheFieldAndTheFix(String line, String field, String message) {
        String file = line
                + (line.startsWith("task:") ? "" : "\ntask: t")
                + (line.startsWith("agents:") ? "" : "\nagents: [{}]");

        RefusedException refused = refusal(file);

        assertThat(refused.reason()).isEqualTo(RefusedException.Reason.INVALID);
        assertThat(refused.problems()).singleElement().satisfies(problem -> {
            assertThat(problem.field()).isEqualTo(field);
            assertThat(problem.line()).isEqualTo(1);
            assertThat(problem.message()).contains(message);
        });
    }

    @Test
    void shouldReportEveryFaultAtOnce() {
        RefusedException refused = refusal("""
                task: ""
                profile: none
                agents:
                  - {name: a, after: [b], max_turns: -1}
                  - {name: b, replicas: 2, after: [a]}
                  - {name: %s, replicas: 10}
                """.formatted("x".repeat(61)));

        assertThat(refused.problems())
                .extracting(Problem::line, Problem::field)
                .containsExactly(
                        tuple(1, "task"),
                        tuple(2, "profile"),
                        tuple(4, "agents[0].max_turns"),
                        tuple(4, "agents[0].after"),
                        tuple(5, "agents[1].after"),
                        tuple(6, "agents[2].name"));
        assertThat(refused.getMessage()).contains("a after b after a");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "just words", "[1, 2]", "task: [", "{\"task\": \"a\", \"task\": \"b\"}"})
    void shouldRefuseWhatIsNoRunFile(String file) {
        assertThat(refusal(file).reason()).isEqualTo(RefusedException.Reason.INVALID);
    }

    @Test
    void shouldHoldTheLimitsOfARequest() {
        String start = "agents: [{}]\ntask: ";
        String full = start + "x".repeat(512 * 1024 - start.length());

        assertThat(resolve(full).task()).hasSize(full.length() - start.length());
        assertThat(refusal(full + "x").reason()).isEqualTo(RefusedException.Reason.TOO_LARGE);
        assertThat(resolve("{task: t, agents: [{replicas: 200}]}").agentNames()).hasSize(200);
        assertThat(refusal(start + "t\ncontext: " + "[".repeat(70) + "]".repeat(70)))
                .hasMessageContaining("request_depth");
        assertThat(refusal(start + "t\nmetadata: {a: " + "x".repeat(65_536) + "}"))
                .hasMessageContaining("64 KiB");
        assertThat(refusal("{task: t, files: {a: b}, agents: [{environment: local}]}"))
                .hasMessageContaining("no workspace");
    }

    @Test
    void shouldFillInTheDefaults() {
        RunPlan plan = resolve("{task: no, agents: [{}]}");

        assertThat(plan.task()).isEqualTo("no");
        assertThat(plan.maxConcurrent()).isEqualTo(3);
        assertThat(plan.maxCostUsd()).isNull();
        assertThat(plan.strategy()).isEqualTo("voting");
        assertThat(plan.access().networkMode()).isEqualTo("allowlist");
        assertThat(plan.access().allow()).isEmpty();
        assertThat(plan.agent("agent").timeoutSeconds()).isEqualTo(600);
        assertThat(plan.agent("agent").settings())
                .extracting("driver", "environment", "model", "maxTurns", "tools", "temperature")
                .containsExactly("builtin", "sandbox", "claude-sonnet-5-6", 50, List.of("shell", "fs"), null);
    }

    @Test
    void shouldSpellOutReplicasAndTheirOrder() {
        RunPlan plan = resolve("""
                task: t
                timeout_seconds: 30
                agents:
                  - {name: all, after: [fixer], timeout_seconds: 5, role: reviewer, system_prompt: Be brief.}
                  - {name: fixer, replicas: 2, output_schema: {$schema: "http://json-schema.org/draft-07/schema#", type: object}}
                  - {name: one, after: [fixer-2], role: custom, system_prompt: Mine.}
                """);

        assertThat(plan.agentNames()).containsExactly("all", "fixer-1", "fixer-2", "one");
        assertThat(plan.agent("all").after()).containsExactly("fixer-1", "fixer-2");
        assertThat(plan.agent("one").after()).containsExactly("fixer-2");
        assertThat(plan.agents()).extracting(AgentPlan::timeoutSeconds).containsExactly(5, 30, 30);
        assertThat(plan.agent("all").settings().systemPrompt())
                .startsWith("You are a reviewer.")
                .endsWith("\n\nBe brief.");
        assertThat(plan.agent("one").settings().systemPrompt()).isEqualTo("Mine.");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "analyst",
                "researcher",
                "strategist",
                "critic",
                "chairman",
                "technology_scout",
                "deep_researcher",
                "comparator",
                "integrator",
                "monitor",
                "architect",
                "developer",
                "reviewer"
            })
    void shouldHaveAPromptForEachRole(String role) {
        assertThat(resolve("{task: t, agents: [{role: " + role + "}]}")
                        .agent("agent")
                        .settings()
                        .systemPrompt())
                .startsWith("You ");
    }

    @ParameterizedTest
    @CsvSource({
        "builtin,,openrouter,anthropic/claude-sonnet-5.6",
        "claude-code,,openrouter,anthropic/claude-sonnet-5.6",
        "codex,,openrouter,openai/gpt-6.3-astra",
        "builtin,,openai,gpt-6.3-astra",
        "codex,,openai,gpt-6.3-astra",
        "claude-code,,anthropic,claude-sonnet-5-6",
        "builtin,llama3,anthropic,llama3"
    })
    void shouldChooseTheDefaultModel(String driver, String configured, String provider, String model) {
        RunPlan plan = parse("{task: t, agents: [{driver: " + driver + "}]}")
                .resolve(
                        Plans.profiles(""),
                        new DefaultModels(configured, () -> Set.of(provider)),
                        new TestSettings().choices(),
                        _ -> false);

        assertThat(plan.agent("agent").settings().model()).isEqualTo(model);
    }

    @Test
    void shouldNameTheVariableWhenNoProviderHasAKey() {
        var none = new DefaultModels(null, () -> Set.of("ollama"));

        assertThatThrownBy(() -> parse("{task: t, agents: [{driver: codex}]}")
                        .resolve(Plans.profiles(""), none, new TestSettings().choices(), _ -> false))
                .hasMessageContaining("agents[0].model")
                .hasMessageContaining("set OPENAI_API_KEY");
        assertThat(parse("{task: t, agents: [{model: m}], synthesis: {strategy: summary}}")
                        .resolve(Plans.profiles(""), none, new TestSettings().choices(), _ -> false)
                        .judge())
                .isNull();
    }

    @Test
    void shouldKeepATenthOfTheBudgetForAJudge() {
        String file = "{task: t, max_cost_usd: 2.50, agents: [{}], synthesis: {strategy: %s}}";
        RunPlan chaired = resolve(file.formatted("chairman, model: big"));

        assertThat(chaired.panelBudgetUsd()).isEqualByComparingTo("2.25");
        assertThat(chaired.judge().settings())
                .extracting("environment", "model", "role")
                .containsExactly("local", "big", "chairman");
        assertThat(resolve(file.formatted("summary")).judge().settings().role()).isNull();
        assertThat(resolve(file.formatted("voting")).panelBudgetUsd()).isEqualByComparingTo("2.50");
    }

    @Test
    void shouldSeeEqualContentThroughSyntaxAndEncoding() {
        String yaml =
                "\uFEFF# Café\r\nid: a\r\ntask: 42\r\nmax_cost_usd: 2.50\r\ncontext: {b: [1.0], a: é}\r\nagents:\r\n  - name: x\r\n    role:\r\n";
        String json =
                "{\"agents\": [{\"name\": \"x\"}], \"context\": {\"a\": \"é\", \"b\": [1]}, \"max_cost_usd\": 2.5, \"task\": \"42\"}";

        assertThat(RunFile.parse(yaml.getBytes(StandardCharsets.UTF_16LE), Plans.LIMITS)
                        .contentSha256())
                .isEqualTo(parse(json).contentSha256());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            task: 1.10                | task: 1.1
            context: 1                | context: '1'
            context: {a: null}        | context: {}
            files: {a: null}          | files: {}
            metadata: {replicas: 1.0} | metadata: {replicas: 1}
            """)
    void shouldTellDifferentContentApart(String one, String other) {
        assertThat(parse(one).contentSha256()).isNotEqualTo(parse(other).contentSha256());
    }

    @Test
    void shouldKeepTheHashThatEarlierReleasesStored() {
        assertThat(parse("task: t\nagents: [{replicas: 2}]").contentSha256())
                .isEqualTo(Tokens.sha256("{\"agents\":[{\"replicas\":2}],\"task\":\"t\"}"));
    }

    private static RefusedException refusal(String file) {
        return catchThrowableOfType(RefusedException.class, () -> resolve(file));
    }

    @Test
    void shouldGiveAShellAnHourAndNeedNoModel() {
        AgentPlan shell =
                Plans.resolve("{task: t, agents: [{name: s, driver: shell}]}").agent("s");

        assertThat(shell.timeoutSeconds()).isEqualTo(3600);
        assertThat(shell.settings().model()).isNull();
    }

    @Test
    void shouldRefuseAnotherDriversOption() {
        assertThatThrownBy(() -> Plans.resolve("{task: t, agents: [{driver: shell, options: {args: [a]}}]}"))
                .hasMessageContaining("is not an option of the shell driver");
        assertThatThrownBy(
                        () -> Plans.resolve("{task: t, agents: [{driver: codex, model: m, options: {detach: true}}]}"))
                .hasMessageContaining("is not an option of the codex driver");
    }
}
