package dev.conclave.client;

import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A freeze that is in force.
 *
 * @param profile the profile that is frozen; null for all of them
 * @param json the freeze as the server sent it
 */
public record Freeze(
        @Nullable String profile, String actor, @Nullable Instant time, JsonObject json) {
    static List<Freeze> allIn(JsonObject reply) {
        return reply.objects("frozen").stream()
                .map(json -> new Freeze(
                        json.text("profile").orElse(null),
                        json.text("actor").orElse(""),
                        json.time("time").orElse(null),
                        json))
                .toList();
    }
}
