package dev.conclave.audit.query;

import dev.conclave.kit.document.Suggestions;
import dev.conclave.kit.text.Texts;
import java.time.Duration;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/**
 * One thing that costs are grouped by.
 *
 * @param metadataKey set only for an entry of the run's metadata, whose name is then {@code metadata}
 */
public record CostGroup(String name, @Nullable String metadataKey) {
    static final String METADATA = "metadata.";

    private static final List<String> OF_ROW = List.of("run", "agent", "model", "day", "month");
    private static final List<String> OF_RUN = List.of("owner", "profile");
    private static final int MOST = 10;

    /** The parameter {@code by}: names with commas between them. */
    public static List<CostGroup> read(QueryParameters parameters) {
        List<CostGroup> groups = parameters
                .get(
                        "by",
                        text -> Arrays.stream(text.split(",", -1))
                                .map(item -> parse(item.strip()))
                                .distinct()
                                .toList())
                .orElse(List.of(new CostGroup("run", null)));
        if (groups.size() > MOST) {
            parameters.fault("by", "has more than " + MOST + " groups; use fewer");
        }
        return groups;
    }

    /** Whether it is known only from the run's first row. */
    boolean isOfRun() {
        return !OF_ROW.contains(name);
    }

    boolean isTime() {
        return name.equals("day") || name.equals("month");
    }

    /** SQL over a row of costs, or for {@link #isOfRun} over the first row, with a placeholder for a metadata key. */
    String expression() {
        return switch (name) {
            case "run" -> "run_id";
            case "day" -> "time_ms / " + Duration.ofDays(1).toMillis();
            case "month" -> "date_trunc('month', to_timestamp(time_ms / 1000) at time zone 'utc')::date";
            case "profile" -> RowFilter.ACCEPTED + " ->> 'profile'";
            case "metadata" -> RowFilter.ACCEPTED + " -> 'metadata' ->> ?::text";
            default -> name;
        };
    }

    /** Adds the value of {@link #expression} to a group of the report. */
    void put(ObjectNode cost, String value) {
        switch (name) {
            case "run" -> cost.put("run_id", value);
            case "day" ->
                cost.put(name, LocalDate.ofEpochDay(Long.parseLong(value)).toString());
            case "month" -> cost.put(name, value.substring(0, value.lastIndexOf('-')));
            case "metadata" -> cost.withObjectProperty(name).put(metadataKey, value);
            default -> cost.put(name, value);
        }
    }

    private static CostGroup parse(String text) {
        if (text.startsWith(METADATA) && text.length() > METADATA.length()) {
            return new CostGroup("metadata", Texts.clean(text.substring(METADATA.length())));
        }
        if (!OF_ROW.contains(text) && !OF_RUN.contains(text)) {
            List<String> choices = Stream.of(OF_ROW, OF_RUN, List.of(METADATA + "KEY"))
                    .flatMap(List::stream)
                    .toList();
            throw new IllegalArgumentException(
                    QueryParameters.quote(text) + " is not known. " + Suggestions.among(text, choices));
        }
        return new CostGroup(text, null);
    }
}
