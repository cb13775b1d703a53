package dev.conclave.sandbox.docker;

import com.github.dockerjava.api.async.ResultCallback;
import com.github.dockerjava.api.model.PidsStatsConfig;
import com.github.dockerjava.api.model.Statistics;
import dev.conclave.sandbox.backend.SandboxException;
import java.io.IOException;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;

/** What the engine says that a container uses. */
record ContainerUsage(Engine engine, String id) {
    private static final Duration PATIENCE = Duration.ofSeconds(20);

    /** All that it has added to its image's files. */
    long diskBytes() {
        return Objects.requireNonNullElse(
                engine.client().inspectContainerCmd(id).withSize(true).exec().getSizeRw(), 0L);
    }

    /** Zero where the engine does not count them. */
    long processes() throws InterruptedException {
        BlockingQueue<Long> counts = new LinkedBlockingQueue<>();
        var reader = new ResultCallback.Adapter<Statistics>() {
            @Override
            public void onNext(Statistics sample) {
                counts.add(Optional.ofNullable(sample.getPidsStats())
                        .map(PidsStatsConfig::getCurrent)
                        .orElse(0L));
            }

            // Not the inherited one, which logs a stack trace for each container that has just gone.
            @Override
            public void onError(Throwable cause) {
                counts.add(0L);
            }
        };
        try (reader) {
            engine.client().statsCmd(id).withNoStream(true).exec(reader);
            return Objects.requireNonNullElse(counts.poll(PATIENCE.toSeconds(), TimeUnit.SECONDS), 0L);
        } catch (IOException e) {
            throw new SandboxException(Engine.reason(e), e);
        }
    }
}
