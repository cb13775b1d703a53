package dev.conclave.sandbox.docker;

import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Gets missing images: each once, however many agents wait for it, and not again soon after a failure. */
final class ImageFetches implements AutoCloseable {
    static final Duration FAILURE_MEMORY = Duration.ofMinutes(5);
    static final Duration PROGRESS_INTERVAL = Duration.ofSeconds(2);

    /** Pulls or builds one image, or throws. */
    interface Source {
        void fetch(String image, Consumer<String> progress);
    }

    private final Source source;
    private final Clock clock;
    private final Map<String, Fetch> fetches = new HashMap<>();
    private final ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor();

    ImageFetches(Source source, Clock clock) {
        this.source = source;
        this.clock = clock;
    }

    /** Completes when the image is there. The listener hears the latest line at once, and then now and then. */
    synchronized CompletableFuture<Void> fetch(String image, Consumer<String> listener) {
        fetches.values().removeIf(Fetch::isStale);
        Fetch known = fetches.get(image);
        Fetch fetch = known == null ? new Fetch(image) : known;
        fetch.listen(listener);
        if (known == null) {
            fetches.put(image, fetch);
            threads.execute(fetch::run);
        }
        return fetch.result.copy();
    }

    @Override
    public void close() {
        threads.shutdownNow();
    }

    private final class Fetch {
        private final String image;
        private final CompletableFuture<Void> result = new CompletableFuture<>();
        private final List<Consumer<String>> listeners = new ArrayList<>();
        private String latest;
        private Instant toldAt = clock.instant();
        private @Nullable Instant forgetAt;

        Fetch(String image) {
            this.image = image;
            latest = "The image " + image + " is missing; getting it";
        }

        synchronized boolean isStale() {
            return forgetAt != null && !clock.instant().isBefore(forgetAt);
        }

        synchronized void listen(Consumer<String> listener) {
            if (forgetAt == null) {
                listeners.add(listener);
                listener.accept(latest);
            }
        }

        void run() {
            try {
                source.fetch(image, this::tell);
                end(Instant.MIN);
                result.complete(null);
            } catch (RuntimeException e) {
                end(clock.instant().plus(FAILURE_MEMORY));
                result.completeExceptionally(e);
            }
        }

        private synchronized void tell(String line) {
            latest = "Image " + image + ": " + line;
            if (!clock.instant().isBefore(toldAt.plus(PROGRESS_INTERVAL))) {
                toldAt = clock.instant();
                listeners.forEach(listener -> listener.accept(latest));
            }
        }

        private synchronized void end(Instant forget) {
            forgetAt = forget;
            listeners.clear();
        }
    }
}
