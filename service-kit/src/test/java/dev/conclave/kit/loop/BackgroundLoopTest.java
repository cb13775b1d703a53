package dev.conclave.kit.loop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class BackgroundLoopTest {
    private static final class Loop extends BackgroundLoop {
        final AtomicInteger passes = new AtomicInteger();
        final List<Integer> warnings = new CopyOnWriteArrayList<>();
        volatile Callable<?> work = () -> null;
        volatile boolean endedUninterrupted;

        Loop(Duration interval) {
            super("test", interval, Duration.ofMillis(200));
        }

        @Override
        protected void pass() throws Exception {
            passes.incrementAndGet();
            work.call();
        }

        @Override
        protected void lastPass() {
            endedUninterrupted = !Thread.currentThread().isInterrupted();
        }

        @Override
        protected void warn(Exception cause, int inARow) {
            warnings.add(inARow);
        }
    }

    @Test
    void shouldPassAtItsStartAndWhenWoken() {
        try (var loop = new Loop(Duration.ofDays(1))) {
            assertThat(loop.isAlive()).isFalse();
            loop.start();
            await().until(() -> loop.passes.get() == 1);

            loop.wake();

            await().until(() -> loop.passes.get() == 2);
            assertThat(loop.isAlive()).isTrue();
        }
    }

    @Test
    void shouldOutliveFailuresAndWarnEverLessOften() {
        try (var loop = new Loop(Duration.ofMillis(1))) {
            loop.work = () -> {
                throw new IOException("away");
            };
            loop.start();
            await().until(() -> loop.passes.get() > 8);
            assertThat(loop.warnings).startsWith(1, 2, 4, 8);
            assertThat(loop.isFailing()).isTrue();

            loop.work = () -> null;

            await().until(() -> !loop.isFailing());
        }
    }

    @Test
    void shouldNotBeAliveAfterAnError() {
        try (var loop = new Loop(Duration.ofMillis(1))) {
            loop.work = () -> {
                throw new StackOverflowError("on purpose");
            };

            loop.start();

            await().dontCatchUncaughtExceptions().until(() -> !loop.isAlive());
            assertThat(loop.isRunning()).isTrue();
        }
    }

    @Test
    void shouldInterruptAPassThatHoldsUpItsStop() {
        var loop = new Loop(Duration.ofDays(1));
        loop.work = () -> new CompletableFuture<>().get();
        loop.start();
        await().until(() -> loop.passes.get() == 1);

        loop.close();

        await().until(() -> loop.endedUninterrupted);
        assertThat(loop.warnings).isEmpty();
    }
}
