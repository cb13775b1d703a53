package dev.conclave.gateway.budget;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.SequencedSet;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/** The calls that wait for each budget, in order of arrival. Only the first of a line may ask the database. */
final class WaitingLines {
    private final Map<String, SequencedSet<Place>> lines = new HashMap<>();

    /** One call's place in one line. Closing it lets the next call move up. */
    final class Place implements AutoCloseable {
        final String line;
        private final Semaphore news = new Semaphore(0);

        private Place(String line) {
            this.line = line;
        }

        boolean isFirst() {
            synchronized (WaitingLines.this) {
                return equals(requireNonNull(lines.get(line)).getFirst());
            }
        }

        /** Returns when it has moved to the front, its line has been woken, or the time is up. */
        void await(Duration longest) throws InterruptedException {
            boolean _ = news.tryAcquire(longest.toMillis(), TimeUnit.MILLISECONDS);
            news.drainPermits();
        }

        @Override
        public void close() {
            synchronized (WaitingLines.this) {
                boolean wasFirst = isFirst();
                SequencedSet<Place> places = requireNonNull(lines.get(line));
                places.remove(this);
                if (places.isEmpty()) {
                    lines.remove(line);
                } else if (wasFirst) {
                    places.getFirst().news.release();
                }
            }
        }
    }

    synchronized Place join(String line) {
        var place = new Place(line);
        lines.computeIfAbsent(line, _ -> new LinkedHashSet<>()).add(place);
        return place;
    }

    synchronized boolean isOccupied(String line) {
        return lines.containsKey(line);
    }

    /** Tells the first of the line, if there is one, that asking again may help. */
    synchronized void wake(String line) {
        SequencedSet<Place> places = lines.get(line);
        if (places != null) {
            places.getFirst().news.release();
        }
    }
}
