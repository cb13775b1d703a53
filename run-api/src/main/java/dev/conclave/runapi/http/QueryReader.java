package dev.conclave.runapi.http;

import dev.conclave.kit.document.Document;
import dev.conclave.kit.document.InvalidDocumentException;
import dev.conclave.kit.document.Problem;
import dev.conclave.kit.document.Suggestions;
import dev.conclave.kit.document.Value;
import dev.conclave.kit.text.Json;
import dev.conclave.kit.text.Texts;
import dev.conclave.protocol.Status;
import dev.conclave.runapi.access.Caller;
import dev.conclave.scheduler.store.RunFilter;
import jakarta.servlet.http.HttpServletRequest;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.List;
import java.util.function.Function;
import tools.jackson.databind.node.ObjectNode;

/** Reads a request's query as a document, so that its faults are reported as those of a run file are. */
public final class QueryReader {
    private static final String SOURCE = "query";
    private static final String METADATA = "metadata.";
    private static final int DEFAULT_LIMIT = 50;
    private static final int MAX_LIMIT = 1000;

    private QueryReader() {}

    /**
     * Gives the query to the reader. A parameter that it does not ask for is a fault.
     *
     * @throws InvalidDocumentException with every fault
     */
    public static <T> T read(HttpServletRequest request, Function<Value, T> reader) {
        ObjectNode query = Json.MAPPER.createObjectNode();
        request.getParameterMap().forEach((name, values) -> {
            String value = Texts.clean(String.join(",", values));
            if (name.startsWith(METADATA)) {
                query.withObjectProperty("metadata").put(name.substring(METADATA.length()), value);
            } else if (name.equals("metadata")) {
                throw new InvalidDocumentException(
                        List.of(new Problem(SOURCE, 0, name, "needs a key; write metadata.KEY=VALUE")));
            } else if (!value.isEmpty()) {
                query.put(name, value);
            }
        });
        try {
            return Document.parse(Json.MAPPER.writeValueAsString(query), SOURCE, 2)
                    .read(reader);
        } catch (InvalidDocumentException e) {
            throw new InvalidDocumentException(e.problems().stream()
                    .map(problem -> new Problem(SOURCE, 0, problem.field(), problem.message()))
                    .toList());
        }
    }

    public static RunFilter runQuery(Value query, Caller caller) {
        return new RunFilter(
                query.get("status").parse(QueryReader::statuses).orElse(List.of()),
                query.get("q").parse(Texts::words).orElse(List.of()),
                query.get("since").parse(QueryReader::time).orElse(null),
                query.get("until").parse(QueryReader::time).orElse(null),
                query.get("started_by").textOrNull(),
                caller.isConfined() ? caller.id() : null,
                query.get("repository").textOrNull(),
                query.get("parent").textOrNull(),
                query.get("metadata").textMap(),
                query.get("cursor").whole(1, Long.MAX_VALUE).orElse(null),
                query.get("limit").integer(1, MAX_LIMIT).orElse(DEFAULT_LIMIT));
    }

    private static List<String> statuses(String list) {
        List<String> statuses = List.of(list.split(",", -1));
        for (String status : statuses) {
            if (!Status.OF_RUNS.contains(status)) {
                throw new IllegalArgumentException("'" + Texts.shorten(status, 60) + "' is not a status. "
                        + Suggestions.among(status, Status.OF_RUNS));
            }
        }
        return statuses;
    }

    private static Instant time(String text) {
        try {
            // A plus sign that was not escaped arrives as a space.
            OffsetDateTime time = OffsetDateTime.parse(text.replace(' ', '+'));
            if (time.getYear() < 1 || time.getYear() > 9999) {
                throw new IllegalArgumentException("must have a year of four digits");
            }
            return time.toInstant();
        } catch (DateTimeParseException e) {
            throw new IllegalArgumentException("must be a time such as 2026-01-31T09:00:00Z", e);
        }
    }
}
