package dev.conclave.sandbox.docker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.conclave.sandbox.backend.SandboxException;
import dev.conclave.sandbox.backend.SettableClock;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class ImageFetchesTest {
    private final SettableClock clock = new SettableClock();
    private final AtomicInteger tries = new AtomicInteger();

    @Test
    void shouldFetchOnceForAllWhoWaitAndThrottleItsProgress() {
        var allWait = new CompletableFuture<Void>();
        var heard = new CopyOnWriteArrayList<String>();
        ImageFetches.Source source = (_, progress) -> {
            tries.incrementAndGet();
            allWait.join();
            progress.accept("too soon");
            clock.advance(ImageFetches.PROGRESS_INTERVAL);
            progress.accept("half");
            progress.accept("too soon again");
        };
        try (var fetches = new ImageFetches(source, clock)) {
            CompletableFuture<Void> cancelled = fetches.fetch("a", _ -> {});
            CompletableFuture<Void> patient = fetches.fetch("a", heard::add);

            cancelled.cancel(true);
            allWait.complete(null);
            patient.join();
        }

        assertThat(tries).hasValue(1);
        assertThat(heard).containsExactly("The image a is missing; getting it", "Image a: half");
    }

    @Test
    void shouldRememberAFailureForAWhile() {
        ImageFetches.Source source = (_, _) -> {
            throw new SandboxException("try " + tries.incrementAndGet());
        };
        try (var fetches = new ImageFetches(source, clock)) {
            assertThatThrownBy(fetches.fetch("a", _ -> {})::join).hasRootCauseMessage("try 1");
            clock.advance(ImageFetches.FAILURE_MEMORY.minusSeconds(1));
            assertThatThrownBy(fetches.fetch("a", _ -> {})::join).hasRootCauseMessage("try 1");
            clock.advance(Duration.ofSeconds(1));
            assertThatThrownBy(fetches.fetch("a", _ -> {})::join).hasRootCauseMessage("try 2");
        }
    }
}
