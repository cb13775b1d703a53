package dev.conclave.runapi.scheduling;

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

class SchedulerPropertyTest {
    private static final String RUN = """
            max_concurrent: 2, synthesis: {strategy: chairman},
            agents: [{name: a, replicas: 3}, {name: b, after: [a-1]}, {name: c, after: [a, b]}]""";
    private static final List<AgentFinished> OUTCOMES =
            List.of(Outcomes.of("succeeded"), Outcomes.failed("exit_code", "exit 1"), Outcomes.lostWith("node"));

    @Property(seed = "20260101", tries = 300)
    void shouldEndOnceAndCleanlyHoweverEventsAreRepeatedOrLate(@ForAll long seed) {
        var random = new Random(seed);
        var table = new Table(RUN);
        var delivered = new ArrayList<Input>();
        var openCalls = new ArrayList<Input.CallCompleted>();
        var heldBack = new ArrayList<Input>();
        int calls = 0;

        for (int step = 0; table.run.finishedAt().isEmpty(); step++) {
            assertThat(step).as("steps until the end").isLessThan(5000);
            Optional<Input> event = act(table, random, openCalls, "call-" + step);
            calls += event.filter(Input.CallRequested.class::isInstance).isPresent() ? 1 : 0;
            event.ifPresent(next -> deliverOrHold(table, next, delivered, heldBack, random));
            if (!heldBack.isEmpty() && random.nextInt(6) == 0) {
                Input late = heldBack.remove(random.nextInt(heldBack.size()));
                table.on(late);
                delivered.add(late);
            }
            assertHarmless(table, delivered, random);
            assertRebuildsTheTopics(table);
            assertThat(table.tasks.size()).isLessThanOrEqualTo(2);
            assertThat(table.tasks.values().stream()
                            .filter(task -> task.started() && task.stopReason() == null)
                            .map(Command.WriteTask::agent))
                    .containsExactlyInAnyOrderElementsOf(table.grants.values().stream()
                            .map(Command.WriteGrant::agent)
                            .toList());
        }

        heldBack.forEach(late -> assertThat(table.on(late)).isEmpty());
        assertThat(table.commands).containsOnlyOnce(new Command.PublishResult());
        assertThat(table.grants).isEmpty();
        assertThat(table.tasks).isEmpty();
        assertThat(table.outcomes).hasSameSizeAs(table.run.agents());
        assertThat(table.run.agents()).allMatch(agent -> agent.attempt() <= Attempts.MAX_ATTEMPTS);
        assertThat(table.run.costUsd()).isEqualByComparingTo(BigDecimal.valueOf(calls, 2));
        assertThat(table.run.costComplete()).isTrue();
    }

    /**
     * Some events are first seen long after those that they caused or raced with, as from a node that was cut off. Not
     * the request of a model call: the gateway makes no call until Kafka has that.
     */
    private static void deliverOrHold(
            Table table, Input event, List<Input> delivered, List<Input> heldBack, Random random) {
        if (!(event instanceof Input.CallRequested) && random.nextInt(4) == 0) {
            heldBack.add(event);
        } else {
            table.on(event);
            delivered.add(event);
        }
    }

    /** Delivers an earlier event again. The end of an attempt comes back with another verdict, as from a second source. */
    private static void assertHarmless(Table table, List<Input> delivered, Random random) {
        if (!delivered.isEmpty()) {
            Input again = pick(delivered, random);
            Run before = table.run;
            Input late = again instanceof Input.Finished end
                    ? new Input.Finished(end.agent(), end.attempt(), table.now, pick(OUTCOMES, random))
                    : again;
            assertThat(table.on(late)).isEmpty();
            assertThat(table.run).isEqualTo(before);
        }
    }

    /** The state alone yields all that the steps so far have left on the topics, and nothing more. */
    private static void assertRebuildsTheTopics(Table table) {
        Set<Command.Withdrawal> onTopics = Stream.<Command.Order>concat(
                        table.tasks.values().stream(), table.grants.values().stream())
                .map(Command.Order::withdrawal)
                .collect(Collectors.toSet());

        assertThat(Orders.toMatch(table.run, onTopics, table.now)).isEmpty();
        assertThat(Orders.toMatch(table.run, Set.of(), table.now))
                .hasSameSizeAs(onTopics)
                .containsAll(table.tasks.values())
                .containsAll(table.grants.values());
    }

    /** One move of a manager, the gateway, synthesis or a user. Only what would come over Kafka is returned. */
    private static Optional<Input> act(Table table, Random random, List<Input.CallCompleted> openCalls, String callId) {
        Agent agent = pick(table.run.agents(), random);
        int move = random.nextInt(100);
        if (move < 8) {
            String whom = random.nextBoolean() ? agent.name() : null;
            table.on(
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
        if (table.run.phase() instanceof Phase.Synthesizing waiting) {
            int round = waiting.round();
            return Optional.of(random.nextBoolean() ? Table.result(round) : Table.judge(round, "chairman"));
        }
        if (!(agent.progress() instanceof Progress.Live live)) {
            table.on(new Input.Placed(agent.name(), "node"));
            return Optional.empty();
        }
        if (move > 70) {
            return Optional.of(new Input.Finished(agent.name(), agent.attempt(), table.now, pick(OUTCOMES, random)));
        }
        if (live.tokens().isEmpty()) {
            return Optional.of(table.started(agent.name(), agent.attempt(), agent.name() + "/" + agent.attempt()));
        }
        openCalls.add(new Input.CallCompleted(agent.name(), Table.call(callId, null, "0.01")));
        return Optional.of(new Input.CallRequested(agent.name(), agent.attempt(), Table.call(callId, null, null)));
    }

    private static <T> T pick(List<T> items, Random random) {
        return items.get(random.nextInt(items.size()));
    }
}
