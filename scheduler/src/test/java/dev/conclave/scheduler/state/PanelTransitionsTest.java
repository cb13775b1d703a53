package dev.conclave.scheduler.state;

import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.schemas.AgentFinished;
import dev.conclave.schemas.SynthesisCompleted;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;

class PanelTransitionsTest {
    private static final AgentFinished ANSWERED = OutcomeTransitions.of("succeeded");
    private static final Map<String, Integer> TIERS = Map.of("a", 1, "b", 2, "c", 5);

    @Test
    void shouldStartATierOnlyWhenSynthesisAsksForItAndSkipTheRest() {
        var scenario = new RunScenario(TestPlan.of("a", "b", "c").panel(TIERS, false));
        assertThat(scenario.ready()).containsExactly("a");
        scenario.start("a");
        scenario.finish("a", ANSWERED);

        scenario.on(answer(1, false, "[]"));

        assertThat(scenario.ready()).containsExactly("b");
        assertThat(scenario.run.status()).isEqualTo("running");

        scenario.start("b");
        scenario.finish("b", ANSWERED);
        scenario.on(RunScenario.result(2));

        assertThat(scenario.run.status()).isEqualTo("succeeded");
        assertThat(scenario.outcomes.get("c").getStatus()).isEqualTo("skipped");
        assertThat(scenario.run.panel().unneeded()).containsExactly("c");
    }

    @Test
    void shouldStartNobodyWhileAskingAndThenStopTheRest() {
        var scenario =
                new RunScenario(TestPlan.of("a", "b", "c").maxConcurrent(2).panel(Map.of(), true));
        scenario.start("a");
        scenario.start("b");
        scenario.finish("a", ANSWERED);
        assertThat(scenario.ready()).isEmpty();
        assertThat(scenario.run.status()).isEqualTo("running");

        scenario.on(answer(1, true, null));

        assertThat(scenario.tasks.get("b/1").desired()).isEqualTo("stopped");
        assertThat(scenario.grants).isEmpty();
        assertThat(scenario.outcomes.get("c").getStatus()).isEqualTo("skipped");
    }

    @Test
    void shouldTakeNoResultFromARoundThatLackedSomeAgents() {
        var scenario = new RunScenario(TestPlan.of("a", "b").panel(Map.of(), true));
        scenario.start("a");
        scenario.start("b");
        scenario.finish("a", ANSWERED);
        scenario.finish("b", ANSWERED);

        assertThat(scenario.on(RunScenario.result(1))).containsExactly(new Command.RequestSynthesis(2));
    }

    @Test
    void shouldEndEveryAgentOnceAndLeaveNothingWhateverSynthesisSays() {
        var random = new Random(11);
        for (int trial = 0; trial < 500; trial++) {
            var scenario = new RunScenario(TestPlan.of("a", "b", "c", "d", "e")
                    .maxConcurrent(1 + random.nextInt(3))
                    .panel(Map.of("a", 1, "b", 1, "c", 1 + random.nextInt(2), "d", 2, "e", 3), random.nextBoolean()));
            for (int step = 0; step < 2000 && scenario.run.finishedAt().isEmpty(); step++) {
                act(scenario, random);
            }

            assertThat(scenario.run.finishedAt()).as("trial %d", trial).isPresent();
            assertThat(scenario.outcomes).hasSize(5);
            assertThat(scenario.tasks).isEmpty();
            assertThat(scenario.grants).isEmpty();
        }
    }

    private static void act(RunScenario scenario, Random random) {
        AgentState agent = scenario.run.agents().get(random.nextInt(5));
        if (random.nextInt(200) == 0) {
            scenario.on(new Input.Cancel("admin"));
        } else if (scenario.run.phase() instanceof RunPhase.Synthesizing waiting && random.nextBoolean()) {
            scenario.on(
                    random.nextInt(4) == 0
                            ? RunScenario.result(waiting.round())
                            : answer(waiting.round(), random.nextBoolean(), "[]"));
        } else if (agent.waits()
                && scenario.run.needs().room() > 0
                && scenario.ready().contains(agent.name())) {
            scenario.start(agent.name());
        } else {
            scenario.finish(agent.name(), ANSWERED);
        }
    }

    private static Input answer(int round, boolean settled, String nextTier) {
        return new Input.Synthesized(SynthesisCompleted.newBuilder()
                .setRound(round)
                .setSettled(settled)
                .setNextTier(nextTier)
                .build());
    }
}
