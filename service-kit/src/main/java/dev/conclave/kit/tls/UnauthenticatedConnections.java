package dev.conclave.kit.tls;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * The connections that have not yet shown a token with a grant. When it is full, the source that holds most of it gives
 * up its oldest, so a flood pushes out its own connections and not a worker's.
 */
final class UnauthenticatedConnections<C> {
    private final int capacity;
    private final Map<C, String> sources = new LinkedHashMap<>();

    UnauthenticatedConnections(int capacity) {
        this.capacity = capacity;
    }

    /** Returns the connection that has to go to make room. */
    synchronized Optional<C> enter(C connection, String source) {
        sources.put(connection, source);
        if (sources.size() <= capacity) {
            return Optional.empty();
        }
        Map<String, Long> held =
                sources.values().stream().collect(Collectors.groupingBy(Function.identity(), Collectors.counting()));
        Long most = held.values().stream().reduce(0L, Math::max);
        Optional<C> oldest = sources.entrySet().stream()
                .filter(waiting -> most.equals(held.get(waiting.getValue())))
                .map(Map.Entry::getKey)
                .findFirst();
        oldest.ifPresent(sources::remove);
        return oldest;
    }

    /** False if it had been turned out already. */
    synchronized boolean leave(C connection) {
        return sources.remove(connection) != null;
    }
}
