package dev.conclave.scheduler.state;

import dev.conclave.kit.sandboxes.BackendKind;
import dev.conclave.kit.text.Json;
import dev.conclave.scheduler.plan.AgentPlan;
import dev.conclave.scheduler.plan.AgentSettings;
import dev.conclave.scheduler.plan.AskRules;
import dev.conclave.scheduler.plan.PanelPlan;
import dev.conclave.scheduler.plan.RepositorySource;
import dev.conclave.scheduler.plan.RunAccess;
import dev.conclave.scheduler.plan.RunPlan;
import dev.conclave.scheduler.plan.SandboxPlan;
import dev.conclave.scheduler.plan.WorkspacePlan;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Builds a plan as a run file would resolve to it, with every agent on docker. */
final class TestPlan {
    private final List<AgentPlan> agents = new ArrayList<>();
    private int maxConcurrent = 16;
    private AgentPlan judge;
    private PanelPlan panel = PanelPlan.PLAIN;
    private WorkspacePlan workspace;
    private Map<String, BigDecimal> prices = Map.of();

    static TestPlan of(String... names) {
        var plan = new TestPlan();
        for (String name : names) {
            plan.agent(name);
        }
        return plan;
    }

    TestPlan agent(String name, String... after) {
        agents.add(entry("builtin", List.of(name), List.of(after)));
        return this;
    }

    TestPlan shell(String name) {
        agents.add(entry("shell", List.of(name), List.of()));
        return this;
    }

    TestPlan maxConcurrent(int most) {
        maxConcurrent = most;
        return this;
    }

    TestPlan panel(Map<String, Integer> tiers, boolean stopEarly) {
        panel = new PanelPlan(tiers, stopEarly, Map.of(), false, Map.of(), Map.of());
        return this;
    }

    TestPlan withChairman() {
        judge = entry("builtin", List.of(), List.of());
        return this;
    }

    TestPlan onRepository(String branch, List<String> setup, List<String> check) {
        var source = new RepositorySource("acme/shop", null, null, branch, "conclave/");
        workspace = new WorkspacePlan(
                source,
                null,
                List.of(),
                setup,
                List.of(),
                List.of(),
                check,
                null,
                null,
                0,
                true,
                false,
                false,
                List.of(),
                entry("command", List.of(), List.of()));
        return this;
    }

    TestPlan dockerCosts(int usdPerMinute) {
        prices = Map.of(BackendKind.DOCKER.alias(), BigDecimal.valueOf(usdPerMinute));
        return this;
    }

    RunPlan build() {
        var access =
                new RunAccess("default", RunAccess.PRIVATE, List.of(), List.of(), List.of(), Map.of(), false, null);
        String strategy = judge == null ? "voting" : "chairman";
        return new RunPlan(
                "t",
                Map.of(),
                null,
                null,
                List.of(),
                access,
                maxConcurrent,
                null,
                agents,
                strategy,
                judge,
                workspace,
                prices,
                new AskRules(List.of("*"), 120),
                null,
                panel,
                List.of());
    }

    private static AgentPlan entry(String driver, List<String> names, List<String> after) {
        var sandbox = new SandboxPlan(BackendKind.DOCKER.alias(), "image", 2048, 1, "agent", List.of(), null, null);
        AgentSettings settings = Json.MAPPER.convertValue(Map.of("driver", driver), AgentSettings.class);
        return new AgentPlan(names, after, 600, sandbox, settings);
    }
}
