package dev.conclave.sandbox.supervision;

import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.kit.events.Attempt;
import dev.conclave.kit.events.Events;
import dev.conclave.sandbox.backend.TestMachine;
import java.time.Clock;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class ReportsTest {
    @Test
    void shouldSendEachReportInOrderOnceTheBrokerIsBack() {
        var refusals = new AtomicInteger(2);
        var taken = new CopyOnWriteArrayList<String>();
        var attempt = new Attempt("r", "a", 1);
        try (var reports = new Reports(new Events("test", Clock.systemUTC()), event -> {
            if (refusals.getAndDecrement() > 0) {
                return CompletableFuture.failedFuture(new TimeoutException("no broker"));
            }
            taken.add(event.getType());
            return CompletableFuture.completedFuture(null);
        })) {
            reports.notice(attempt, "progress", "first");
            reports.finished(attempt, Outcomes.lost());

            TestMachine.soon().untilAsserted(() -> assertThat(taken).containsExactly("notice", "agent.finished"));
        }
    }
}
