package dev.conclave.gateway.budget;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.conclave.gateway.policy.WorstCaseCost;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.NullSource;
import org.junit.jupiter.params.provider.ValueSource;

class BudgetQueueTest {
    private static final Balance.Verdict GRANTED = verdict(new WorstCaseCost.Granted(1), null);

    private final BudgetQueue queue = new BudgetQueue();
    private final AtomicBoolean free = new AtomicBoolean();
    private final Map<Integer, AtomicInteger> questions = new ConcurrentHashMap<>();

    @ParameterizedTest
    @NullSource
    @ValueSource(strings = "shop")
    void shouldLetOnlyTheFirstOf200CallsAskAndThenServeAll(String named) throws Exception {
        try (var threads = Executors.newVirtualThreadPerTaskExecutor()) {
            var calls = new ArrayList<Future<Optional<Balance.Verdict>>>();
            calls.add(threads.submit(() -> call(0, named)));
            await().until(() -> timesAsked(0) >= 2);
            IntStream.range(1, 200).forEach(i -> calls.add(threads.submit(() -> call(i, named))));
            int before = timesAsked(0);
            await().until(() -> timesAsked(0) >= before + 3);
            Set<Integer> askers = Set.copyOf(questions.keySet());
            free.set(true);

            assertThat(askers).containsExactly(0);
            for (var call : calls) {
                assertThat(call.get()).hasValue(GRANTED);
            }
        }
    }

    @Test
    void shouldNotHoldAnotherTeamUpUnderABudgetThatBothShare() throws Exception {
        try (var threads = Executors.newVirtualThreadPerTaskExecutor()) {
            var _ = threads.submit(() -> call(0, "shop"));
            await().until(() -> timesAsked(0) >= 2);

            Optional<Balance.Verdict> other = queue.await("other", List.of("all"), () -> GRANTED, () -> false);
            free.set(true);

            assertThat(other).hasValue(GRANTED);
        }
    }

    @Test
    void shouldPassTheTurnOnWhenTheFirstIsCutOffOrFails() throws Exception {
        Balance.Verdict wait = verdict(new WorstCaseCost.Wait(), "shop");
        var asked = new AtomicInteger();

        assertThat(queue.await(
                        "run",
                        List.of("shop"),
                        () -> {
                            asked.incrementAndGet();
                            return wait;
                        },
                        () -> asked.get() == 2))
                .isEmpty();
        assertThatThrownBy(() -> queue.await(
                        "run",
                        List.of("shop"),
                        () -> {
                            throw new IllegalStateException("away");
                        },
                        () -> false))
                .hasMessage("away");
        assertThat(queue.await("run", List.of("shop"), () -> GRANTED, () -> false))
                .hasValue(GRANTED);
    }

    /** Held up by the named budget, each in a run of its own, or else by the budget of their one run. */
    private Optional<Balance.Verdict> call(int number, String named) throws InterruptedException {
        return queue.await(
                named == null ? "run" : "run-" + number,
                List.of("all", "shop"),
                () -> {
                    questions.computeIfAbsent(number, _ -> new AtomicInteger()).incrementAndGet();
                    return free.get() ? GRANTED : verdict(new WorstCaseCost.Wait(), named);
                },
                () -> false);
    }

    private int timesAsked(int number) {
        return questions.getOrDefault(number, new AtomicInteger()).get();
    }

    private static Balance.Verdict verdict(WorstCaseCost.Ruling ruling, String named) {
        NamedBudget budget =
                named == null ? null : new NamedBudget(named, BigDecimal.ONE, BudgetPeriod.DAY, List.of(), List.of());
        return new Balance.Verdict(ruling, new Balance(budget, BigDecimal.ONE, BigDecimal.ZERO, BigDecimal.ZERO));
    }
}
