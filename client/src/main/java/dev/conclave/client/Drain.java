package dev.conclave.client;

import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A sandbox manager that is given no new attempt.
 *
 * @param attempts how many it has left; at 0 it can be stopped
 * @param json the drain as the server sent it
 */
public record Drain(String node, String actor, @Nullable Instant time, int attempts, JsonObject json) {
    static List<Drain> allIn(JsonObject reply) {
        return reply.objects("drained").stream()
                .map(json -> new Drain(
                        json.text("node").orElse(""),
                        json.text("actor").orElse(""),
                        json.time("time").orElse(null),
                        json.integer("attempts").orElse(0),
                        json))
                .toList();
    }
}
