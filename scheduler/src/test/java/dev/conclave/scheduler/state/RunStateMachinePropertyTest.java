package dev.conclave.scheduler.state;

import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.schemas.AgentFinished;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class RunStateMachinePropertyTest {
    private static final TestPlan RUN = TestPlan.of("a-1", "a-2", "a-3")
            .agent("b", "a-1")
            .agent("c", "a-1", "a-2", "a-3", "b")
            .maxConcurrent(2)
            .withChairman();
    private static final List<AgentFinished> OUTCOMES = List.of(
            OutcomeTransitions.of("succeeded"),
            OutcomeTransitions.failed("exit_code", "exit 1"),
            OutcomeTransitions.lostWith("node"));

    @Property(seed = "20260101", tries = 300)
    void shouldEndOnceAndCleanlyHoweverEventsAreRepeatedOrLate(@ForAll long seed) {
        var random = new Random(seed);
        var scenario = new RunScenario(RUN);
        var delivered = new ArrayList<Input>();
        var openCalls = new ArrayList<Input.CallCompleted>();
        var heldBack = new ArrayList<Input>();
        int calls = 0;

        for (int step = 0; scenario.run.finishedAt().isEmpty(); step++) {
            assertThat(step).as("steps until the end").isLessThan(5000);
            Optional<Input> event = act(scenario, random, openCalls, "call-" + step);
            calls += event.filter(Input.CallRequested.class::isInstance).isPresent() ? 1 : 0;
            event.ifPresent(next -> deliverOrHold(scenario, next, delivered, heldBack, random));
            if (!heldBack.isEmpty() && random.nextInt(6) == 0) {
                Input late = heldBack.remove(random.nextInt(heldBack.size()));
                scenario.on(late);
                delivered.add(late);
            }
            assertHarmless(scenario, delivered, random);
            assertRebuildsTheTopics(scenario);
            assertThat(scenario.tasks.size()).isLessThanOrEqualTo(2);
            assertThat(scenario.tasks.values().stream()
                            .filter(task -> task.started() && task.stopReason() == null)
                            .map(Command.WriteTask::agent))
                    .containsExactlyInAnyOrderElementsOf(scenario.grants.values().stream()
                            .map(Command.WriteGrant::agent)
                            .toList());
        }

        heldBack.forEach(late -> assertThat(scenario.on(late)).isEmpty());
        assertThat(scenario.commands).containsOnlyOnce(new Command.PublishResult());
        assertThat(scenario.grants).isEmpty();
        assertThat(scenario.tasks).isEmpty();
        assertThat(scenario.outcomes).hasSameSizeAs(scenario.run.agents());
        assertThat(scenario.run.agents()).allMatch(agent -> agent.attempt() <= AttemptTransitions.MAX_ATTEMPTS);
        assertThat(scenario.run.costUsd()).isEqualByComparingTo(BigDecimal.valueOf(calls, 2));
        assertThat(scenario.run.costComplete()).isTrue();
    }

    /**
     * Some events are first seen long after those that they caused or raced with, as from a node that was cut off. Not
     * the request of a model call: the gateway makes no call until Kafka has that.
     */
    private static void deliverOrHold(
            RunScenario scenario, Input event, List<Input> delivered, List<Input> heldBack, Random random) {
        if (!(event instanceof Input.CallRequested) && random.nextInt(4) == 0) {
            heldBack.add(event);
        } else {
            scenario.on(event);
            delivered.add(event);
        }
    }

    /** Delivers an earlier event again. The end of an attempt comes back with another verdict, as from a second source. */
    private static void assertHarmless(RunScenario scenario, List<Input> delivered, Random random) {
        if (!delivered.isEmpty()) {
            Input again = pick(delivered, random);
            RunState before = scenario.run;
            Input late = again instanceof Input.Finished end
                    ? new Input.Finished(end.agent(), end.attempt(), scenario.now, pick(OUTCOMES, random))
                    : again;
            assertThat(scenario.on(late)).isEmpty();
            assertThat(scenario.run).isEqualTo(before);
        }
    }

    /** The state alone yields all that the steps so far have left on the topics, and nothing more. */
    private static void assertRebuildsTheTopics(RunScenario scenario) {
        Set<Command.Withdrawal> onTopics = Stream.<Command.Order>concat(
                        scenario.tasks.values().stream(), scenario.grants.values().stream())
                .map(Command.Order::withdrawal)
                .collect(Collectors.toSet());

        assertThat(DesiredRecords.toMatch(scenario.run, onTopics, scenario.now)).isEmpty();
        assertThat(DesiredRecords.toMatch(scenario.run, Set.of(), scenario.now))
                .hasSameSizeAs(onTopics)
                .containsAll(scenario.tasks.values())
                .containsAll(scenario.grants.values());
    }

    /** One move of a manager, the gateway, synthesis or a user. Only what would come over Kafka is returned. */
    private static Optional<Input> act(
            RunScenario scenario, Random random, List<Input.CallCompleted> openCalls, String callId) {
        AgentState agent = pick(scenario.run.agents(), random);
        int move = random.nextInt(100);
        if (move < 8) {
            String whom = random.nextBoolean() ? agent.name() : null;
            scenario.on(
                    switch (random.nextInt(12)) {
                        case 0 -> new Input.Cancel("admin");
                        case 1 -> new Input.Revoke(agent.name(), "admin");
                        case 2, 3 -> new Input.Pause(whom, true, "admin");
                        default -> new Input.Pause(whom, false, "admin");
                    });
            return Optional.empty();
        }
        if (move < 25 && !openCalls.isEmpty()) {
            return Optional.of(openCalls.remove(random.nextInt(openCalls.size())));
        }
        if (scenario.run.phase() instanceof RunPhase.Synthesizing waiting) {
            int round = waiting.round();
            return Optional.of(random.nextBoolean() ? RunScenario.result(round) : RunScenario.judge(round, "chairman"));
        }
        if (!(agent.progress() instanceof AgentProgress.Live live)) {
            scenario.on(new Input.Placed(agent.name(), "node"));
            return Optional.empty();
        }
        if (move > 70) {
            return Optional.of(new Input.Finished(agent.name(), agent.attempt(), scenario.now, pick(OUTCOMES, random)));
        }
        if (live.tokens().isEmpty()) {
            return Optional.of(scenario.started(agent.name(), agent.attempt(), agent.name() + "/" + agent.attempt()));
        }
        openCalls.add(new Input.CallCompleted(agent.name(), RunScenario.call(callId, null, "0.01")));
        return Optional.of(
                new Input.CallRequested(agent.name(), agent.attempt(), RunScenario.call(callId, null, null)));
    }

    private static <T> T pick(List<T> items, Random random) {
        return items.get(random.nextInt(items.size()));
    }
}
