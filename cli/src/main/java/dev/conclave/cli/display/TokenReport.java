package dev.conclave.cli.display;

import dev.conclave.client.JsonObject;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;

/** Tokens and their holders, as text. */
public final class TokenReport {
    private TokenReport() {}

    public static List<String> table(List<JsonObject> tokens, Instant now, Style style) {
        return Listing.of(
                List.of("NAME", "RECORDED AS", "ROLE", "PROFILES", "STATUS", "CREATED", "LAST USED", "EXPIRES"),
                tokens.stream()
                        .map(token -> List.of(
                                token.text("name").orElse(""),
                                token.text("id").orElse(""),
                                token.text("role").orElse(""),
                                String.join(", ", token.texts("profiles")),
                                token.text("status").orElse(""),
                                token.time("created_at")
                                        .map(time -> Figures.ago(time, now))
                                        .orElse(""),
                                token.time("last_used_at")
                                        .map(time -> Figures.ago(time, now))
                                        .orElse("never"),
                                expiry(token).orElse(""))),
                style);
    }

    /** Such as "ci: runner on batch, default until 2026-03-01T09:00:00Z". */
    public static String holder(JsonObject holder) {
        List<String> profiles = holder.texts("profiles");
        return SafeText.line(holder.text("id").orElse("") + ": "
                + holder.text("role").orElse("")
                + (profiles.isEmpty() ? "" : " on " + String.join(", ", profiles))
                + expiry(holder).map(time -> " until " + time).orElse(""));
    }

    private static Optional<String> expiry(JsonObject token) {
        return token.time("expires_at")
                .map(time -> time.truncatedTo(ChronoUnit.SECONDS).toString());
    }
}
