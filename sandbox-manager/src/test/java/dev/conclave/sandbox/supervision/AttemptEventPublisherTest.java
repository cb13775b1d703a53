package dev.conclave.sandbox.supervision;

import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.kit.events.Attempt;
import dev.conclave.kit.events.EventFactory;
import dev.conclave.sandbox.backend.TestMachine;
import java.time.Clock;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class AttemptEventPublisherTest {
    @Test
    void shouldSendEachReportInOrderOnceTheBrokerIsBack() {
        var refusals = new AtomicInteger(2);
        var taken = new CopyOnWriteArrayList<String>();
        var attempt = new Attempt("r", "a", 1);
        try (var publisher = new AttemptEventPublisher(new EventFactory("test", Clock.systemUTC()), event -> {
            if (refusals.getAndDecrement() > 0) {
                return CompletableFuture.failedFuture(new TimeoutException("no broker"));
            }
            taken.add(event.getType());
            return CompletableFuture.completedFuture(null);
        })) {
            publisher.notice(attempt, "progress", "first");
            publisher.finished(attempt, ManagerOutcomes.lost());

            TestMachine.soon().untilAsserted(() -> assertThat(taken).containsExactly("notice", "agent.finished"));
        }
    }
}
