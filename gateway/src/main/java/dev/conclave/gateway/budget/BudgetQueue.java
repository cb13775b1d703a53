package dev.conclave.gateway.budget;

import dev.conclave.gateway.policy.WorstCaseCost;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Lets calls take turns at their budgets. A call stands in its run's line throughout. It joins the line of a named budget
 * only while that budget holds calls up, so one team's wait never delays another team under a budget that they share.
 */
final class BudgetQueue {
    /** Less than the five minutes after which the agent CLIs give a request up and send it again. */
    private static final Duration LONGEST_WAIT = Duration.ofMinutes(4);

    /** A settlement here wakes a waiting call at once. This is how soon it sees one of another gateway's, or a cut. */
    private static final Duration RECHECK = Duration.ofMillis(250);

    private final WaitingLines ofRuns = new WaitingLines();
    private final WaitingLines ofNamed = new WaitingLines();

    /** Calls of many runs under one budget wait for its lock, and must not take all connections to do so. */
    private final Semaphore askers = new Semaphore(4, true);

    /**
     * Asks, when it is the call's turn, until the answer is other than to wait.
     *
     * @param named the names of the budgets that cover the run
     * @return empty if the wait was given up
     */
    Optional<Balance.Verdict> await(
            String runId, List<String> named, Supplier<Balance.Verdict> ask, BooleanSupplier abandoned)
            throws InterruptedException {
        long start = System.nanoTime();
        BooleanSupplier goesOn = () -> System.nanoTime() - start < LONGEST_WAIT.toNanos() && !abandoned.getAsBoolean();
        try (WaitingLines.Place inRun = ofRuns.join(runId)) {
            // No other line is joined before this, or two calls of a run could each be ahead of the other.
            if (!awaitFront(inRun, goesOn)) {
                return Optional.empty();
            }
            String blocker =
                    named.stream().filter(ofNamed::isOccupied).findFirst().orElse(null);
            while (true) {
                Optional<Balance.Verdict> verdict;
                if (blocker == null) {
                    verdict = askWhileHeldUpBy(null, inRun, ask, goesOn);
                } else {
                    try (WaitingLines.Place inNamed = ofNamed.join(blocker)) {
                        verdict = askWhileHeldUpBy(blocker, inNamed, ask, goesOn);
                    }
                }
                if (verdict.isEmpty() || !(verdict.get().ruling() instanceof WorstCaseCost.Wait)) {
                    return verdict;
                }
                blocker = blockerOf(verdict.get());
            }
        }
    }

    /** A call of that run has been settled. */
    void wake(String runId, List<String> named) {
        ofRuns.wake(runId);
        named.forEach(ofNamed::wake);
    }

    /** Ends with a final verdict, or with one that names another budget to wait for. */
    private Optional<Balance.Verdict> askWhileHeldUpBy(
            @Nullable String blocker, WaitingLines.Place place, Supplier<Balance.Verdict> ask, BooleanSupplier goesOn)
            throws InterruptedException {
        while (awaitFront(place, goesOn)) {
            Balance.Verdict verdict;
            askers.acquire();
            try {
                verdict = ask.get();
            } finally {
                askers.release();
            }
            if (!(verdict.ruling() instanceof WorstCaseCost.Wait) || !Objects.equals(blockerOf(verdict), blocker)) {
                return Optional.of(verdict);
            }
            place.await(RECHECK);
        }
        return Optional.empty();
    }

    private static boolean awaitFront(WaitingLines.Place place, BooleanSupplier goesOn) throws InterruptedException {
        while (goesOn.getAsBoolean()) {
            if (place.isFirst()) {
                return true;
            }
            place.await(RECHECK);
        }
        return false;
    }

    private static @Nullable String blockerOf(Balance.Verdict verdict) {
        NamedBudget named = verdict.tightest().named();
        return named == null ? null : named.name();
    }
}
