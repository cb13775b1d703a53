package dev.conclave.audit.query;

import dev.conclave.audit.query.InvalidQueryException.Fault;
import dev.conclave.audit.rows.Row;
import dev.conclave.kit.document.Suggestions;
import dev.conclave.kit.text.Texts;
import java.time.Instant;
import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.time.YearMonth;
import java.time.ZoneOffset;
import java.time.format.DateTimeParseException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The parameters of a request. Faults are collected, so that the caller learns of all at once. */
public final class QueryParameters {
    private final Map<String, List<String>> given;
    private final Set<String> known = new LinkedHashSet<>();
    private final List<Fault> faults = new ArrayList<>();

    private QueryParameters(Map<String, List<String>> given) {
        this.given = given;
    }

    /**
     * What the reader makes of them. A parameter that it does not ask for is a fault.
     *
     * @throws InvalidQueryException with every fault
     */
    public static <T> T read(Map<String, List<String>> given, Function<QueryParameters, T> reader) {
        var parameters = new QueryParameters(given);
        T result = reader.apply(parameters);
        for (String name : given.keySet()) {
            if (!parameters.known.contains(name)) {
                parameters.fault(
                        Texts.shorten(name, 60),
                        "is not a parameter of this route. " + Suggestions.among(name, parameters.known));
            }
        }
        if (!parameters.faults.isEmpty()) {
            throw new InvalidQueryException(parameters.faults);
        }
        return result;
    }

    public void fault(String name, String message) {
        faults.add(new Fault(name, message));
    }

    /** The value as the parser reads it. The message of its {@link IllegalArgumentException} becomes the fault. */
    public <T> Optional<T> get(String name, Function<String, T> parser) {
        known.add(name);
        List<String> values = given.getOrDefault(name, List.of());
        if (values.size() > 1) {
            fault(name, "is given more than once; give it once");
        } else if (values.contains("")) {
            fault(name, "is empty; give it a value or leave it out");
        } else {
            try {
                return values.stream().findFirst().map(parser);
            } catch (IllegalArgumentException e) {
                fault(name, String.valueOf(e.getMessage()));
            }
        }
        return Optional.empty();
    }

    /** The parameters whose names go on after the prefix, by the rest of their names. */
    Map<String, String> startingWith(String prefix) {
        var found = new LinkedHashMap<String, String>();
        given.keySet().stream()
                .filter(name -> name.startsWith(prefix) && !name.equals(prefix))
                .forEach(name -> get(name, Texts::clean)
                        .ifPresent(value -> found.put(Texts.clean(name.substring(prefix.length())), value)));
        return found;
    }

    /** A month such as 2026-01. */
    Optional<YearMonth> month(String name) {
        return get(name, text -> {
            if (!text.matches("[0-9]{4}-(0[1-9]|1[0-2])")) {
                throw new IllegalArgumentException("must be a month such as 2026-01, not " + quote(text));
            }
            return YearMonth.parse(text);
        });
    }

    public Optional<String> runId() {
        return get("run_id", text -> {
            if (!Row.isRunId(text)) {
                throw new IllegalArgumentException("must be the id of a run, or _system, not " + quote(text));
            }
            return text;
        });
    }

    public Optional<Long> whole(String name, long min, long max) {
        return get(name, text -> {
            if (!text.matches("[0-9]{1,18}") || Long.parseLong(text) < min || Long.parseLong(text) > max) {
                throw new IllegalArgumentException(
                        "must be a whole number from %d to %d, not %s".formatted(min, max, quote(text)));
            }
            return Long.parseLong(text);
        });
    }

    /** The position that the page before this one ended at, or 0. */
    public long cursor() {
        return get("cursor", RowPage::positionOf).orElse(0L);
    }

    public Optional<String> oneOf(String name, Collection<String> choices) {
        return get(name, text -> choice(text, choices));
    }

    /** Choices with commas between them. None when absent. */
    public List<String> someOf(String name, Collection<String> choices) {
        return get(
                        name,
                        text -> Arrays.stream(text.split(",", -1))
                                .map(item -> choice(item.strip(), choices))
                                .distinct()
                                .toList())
                .orElse(List.of());
    }

    /** A time in RFC 3339, or a date for its start in UTC. */
    Optional<Instant> time(String name) {
        return get(name, text -> {
            try {
                // The plus of an offset arrives as a space when it was not escaped.
                OffsetDateTime time = text.length() == "2026-01-31".length()
                        ? LocalDate.parse(text).atStartOfDay().atOffset(ZoneOffset.UTC)
                        : OffsetDateTime.parse(text.replaceFirst(" (?=\\d\\d:\\d\\d$)", "+"));
                if (time.getYear() < 0 || time.getYear() > 9999) {
                    throw notATime(text, null);
                }
                return time.toInstant();
            } catch (DateTimeParseException e) {
                throw notATime(text, e);
            }
        });
    }

    static String quote(String text) {
        return "'" + Texts.shorten(text, 60) + "'";
    }

    private static IllegalArgumentException notATime(String text, @Nullable Throwable cause) {
        return new IllegalArgumentException(
                "must be a time such as 2026-01-31T09:00:00Z or a date such as 2026-01-31, not " + quote(text), cause);
    }

    private static String choice(String text, Collection<String> choices) {
        if (!choices.contains(text)) {
            throw new IllegalArgumentException(quote(text) + " is not known. " + Suggestions.among(text, choices));
        }
        return text;
    }
}
