package dev.conclave.bridge.connections;

import dev.conclave.kit.calls.PacketConnection;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;

/** Nothing can connect into a sandbox, so a worker is asked to call back. These are the calls that are awaited. */
final class WorkerCallbacks {
    private record Key(String tokenSha256, String id) {}

    private final Map<Key, CompletableFuture<Optional<PacketConnection>>> awaited = new ConcurrentHashMap<>();

    Optional<PacketConnection> await(String tokenSha256, String id, Runnable ask, Duration patience) {
        var key = new Key(tokenSha256, id);
        var answer = new CompletableFuture<Optional<PacketConnection>>();
        awaited.put(key, answer);
        try {
            ask.run();
            return answer.completeOnTimeout(Optional.empty(), patience.toMillis(), TimeUnit.MILLISECONDS)
                    .join();
        } finally {
            awaited.remove(key);
        }
    }

    /** True if the call was awaited from the holder of that token, and the wire now belongs to it. */
    boolean answer(String tokenSha256, String id, PacketConnection wire) {
        CompletableFuture<Optional<PacketConnection>> answer = awaited.get(new Key(tokenSha256, id));
        return answer != null && answer.complete(Optional.of(wire));
    }
}
