package dev.conclave.audit.query;

import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * Some rows, in the order that was asked for.
 *
 * @param more whether further rows matched when it was read
 */
public record RowPage(List<Entry> entries, boolean more) {
    private static final Pattern CURSOR = Pattern.compile("p[0-9]{1,18}");

    /** A row, with its JSON text as it was stored. */
    public record Entry(long position, long seq, String type, String json) {}

    /** What asks for the page after this one, if there is one. */
    public Optional<String> nextCursor() {
        return more ? Optional.of("p" + entries.getLast().position()) : Optional.empty();
    }

    static long positionOf(String cursor) {
        if (!CURSOR.matcher(cursor).matches()) {
            throw new IllegalArgumentException(
                    "must be the next_cursor of an earlier page, not " + QueryParameters.quote(cursor));
        }
        return Long.parseLong(cursor.substring(1));
    }
}
