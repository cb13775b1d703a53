package dev.conclave.cli.display;

import dev.conclave.client.JsonObject;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** What {@code delete}, {@code prune} and {@code du} print. */
public final class HousekeepingReport {
    private static final String UNFINISHED = " The server removes the rest in the background.";

    private HousekeepingReport() {}

    public static List<String> deletion(JsonObject reply) {
        return List.of("Deleted the run " + SafeText.line(reply.text("id").orElse("")) + "." + rest(reply));
    }

    public static List<String> pruning(JsonObject reply) {
        long runs = reply.whole("runs").orElse(0L);
        long workspaces = reply.whole("workspaces").orElse(0L);
        long uploads = reply.whole("uploads").orElse(0L);
        long freed = reply.whole("freed_bytes").orElse(0L);
        if (runs + workspaces + uploads + freed == 0) {
            return List.of("Nothing is older than the section 'retention' allows. See: conclave du" + rest(reply));
        }
        String what = "%s, the workspaces of %s and %s"
                .formatted(
                        Figures.count(runs, "run"),
                        Figures.count(workspaces, "run"),
                        Figures.count(uploads, "unused upload"));
        return List.of(
                reply.flag("dry_run").orElse(false)
                        ? "Would remove " + what + "."
                        : "Removed " + what + ", which freed " + size(freed) + " of blobs." + rest(reply));
    }

    public static List<String> disk(JsonObject reply, Style style) {
        var lines = new ArrayList<>(sizes("FOLDER", reply, "folders", style));
        lines.add(size(reply.whole("free_bytes").orElse(0L)) + " free in "
                + SafeText.line(reply.text("home").orElse("")));
        lines.add("");
        lines.addAll(sizes("SCHEMA", reply, "schemas", style));
        reply.texts("advice").forEach(advice -> lines.add(SafeText.line(advice)));
        return lines;
    }

    private static List<String> sizes(String heading, JsonObject reply, String field, Style style) {
        return Listing.of(
                List.of(heading, "SIZE"),
                reply.objects(field).stream()
                        .map(part -> List.of(
                                part.text("name").orElse(""),
                                size(part.whole("bytes").orElse(0L)))),
                style);
    }

    private static String rest(JsonObject reply) {
        return reply.flag("complete").orElse(true) ? "" : UNFINISHED;
    }

    private static String size(long bytes) {
        return bytes < 1L << 30
                ? String.format(Locale.ROOT, "%.1f MiB", bytes / (double) (1 << 20))
                : String.format(Locale.ROOT, "%.1f GiB", bytes / (double) (1 << 30));
    }
}
