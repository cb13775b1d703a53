package dev.conclave.audit.query;

import dev.conclave.audit.rows.Row;
import dev.conclave.kit.hosts.HostName;
import dev.conclave.kit.text.Json;
import dev.conclave.kit.text.Texts;
import dev.conclave.protocol.Decision;
import dev.conclave.schemas.EventTypes;
import java.lang.reflect.Field;
import java.time.Instant;
import java.time.YearMonth;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import tools.jackson.core.io.JsonStringEncoder;
import tools.jackson.databind.node.ObjectNode;

/**
 * Which rows a request asks for.
 *
 * @param conditions SQL over the table {@code events}, with no text of the request in it
 * @param values those of the conditions' placeholders, in order
 */
public record RowFilter(Optional<String> runId, List<String> conditions, List<Object> values) {
    private static final List<String> TYPES = knownTypes();

    /** Rows are found by position, and this is the first that can be as late as a given time. */
    private static final String FROM_TIME = """
            position >= (select position from events where latest_ms >= ? order by latest_ms, position limit 1)""";

    /** A row may be stored after younger ones, but by no more than the worst such case in the table. */
    private static final String BEFORE_TIME = """
            position <= (select position from events
                         where latest_ms < ? + (select coalesce(max(latest_ms - time_ms), 0) from events
                                                where latest_ms > time_ms)
                         order by latest_ms desc, position desc limit 1)""";

    /** A runner's queries are kept to its runs by this. */
    private static final String OF_OWNER = "run_id in (select run_id from events where owner = ?)";

    /** The detail of a run's first row. The case keeps the planner from parsing rows of any other type. */
    static final String ACCEPTED = "(case when type = 'run.accepted' then json::jsonb -> 'run_accepted' end)";

    private static final String OF_RUN_WITH =
            "run_id in (select run_id from events where type = 'run.accepted' and " + ACCEPTED + " @> ?::jsonb)";

    /** As an array, so that the rows are found by the index of blobs and not by a walk through all. */
    private static final String WITH_BLOB =
            "position = any (array(select position from events where blobs @> array[?::text]))";

    public static RowFilter read(QueryParameters parameters) {
        var filter = new RowFilter(parameters.runId(), new ArrayList<>(), new ArrayList<>());
        filter.runId.ifPresent(run -> filter.add("run_id = ?", run));
        parameters.get("agent", Row::indexed).ifPresent(agent -> filter.add("agent = ?", agent));
        parameters.whole("attempt", 1, Integer.MAX_VALUE).ifPresent(attempt -> filter.add("attempt = ?", attempt));
        List<String> types = parameters.someOf("type", TYPES);
        if (!types.isEmpty()) {
            filter.conditions.add("type in (" + String.join(", ", Collections.nCopies(types.size(), "?")) + ")");
            filter.values.addAll(types);
        }
        parameters.get("tool", Row::indexed).ifPresent(tool -> filter.add("tool = ?", tool));
        parameters.get("host", HostName::parse).ifPresent(host -> filter.add("host = ?", host.value()));
        parameters.oneOf("decision", Decision.ALL).ifPresent(made -> filter.add("decision = ?", made));
        parameters.get("owner", Texts::clean).ifPresent(owner -> filter.add(OF_OWNER, owner));
        parameters.get("blob", Row::indexed).ifPresent(sha256 -> filter.add(WITH_BLOB, sha256));
        filter.addLabels(parameters);
        filter.addTimes(parameters);
        parameters.get("q", RowFilter::containing).ifPresent(pattern -> filter.add("json ilike ?", pattern));
        parameters
                .get("words", Texts::words)
                .orElse(List.of())
                .forEach(word -> filter.add("json ilike ?", containing(word)));
        return filter;
    }

    /** The conditions as one expression. */
    String sql() {
        return conditions.isEmpty() ? "true" : String.join(" and ", conditions);
    }

    private void addTimes(QueryParameters parameters) {
        Optional<Long> since = parameters.time("since").map(RowFilter::roundedUp);
        Optional<Long> until = parameters.time("until").map(RowFilter::roundedUp);
        if (since.isPresent() && until.isPresent() && until.get() < since.get()) {
            parameters.fault("until", "is before since; swap them");
        }
        since.ifPresent(this::addSince);
        until.ifPresent(this::addUntil);
        parameters.month("month").ifPresent(month -> {
            addSince(startOf(month));
            addUntil(startOf(month.plusMonths(1)));
        });
    }

    private void addSince(long ms) {
        add("time_ms >= ?", ms);
        add(FROM_TIME, ms);
    }

    private void addUntil(long ms) {
        add("time_ms < ?", ms);
        add(BEFORE_TIME, ms);
    }

    private void addLabels(QueryParameters parameters) {
        ObjectNode labels = Json.MAPPER.createObjectNode();
        parameters.get("profile", Texts::clean).ifPresent(profile -> labels.put("profile", profile));
        parameters
                .startingWith(CostGroup.METADATA)
                .forEach((key, value) -> labels.withObjectProperty("metadata").put(key, value));
        if (!labels.isEmpty()) {
            add(OF_RUN_WITH, labels.toString());
        }
    }

    private static long startOf(YearMonth month) {
        return month.atDay(1).atStartOfDay(ZoneOffset.UTC).toInstant().toEpochMilli();
    }

    private void add(String condition, Object value) {
        conditions.add(condition);
        values.add(value);
    }

    private static long roundedUp(Instant time) {
        return time.plusNanos(999_999).toEpochMilli();
    }

    /** A pattern for LIKE that finds the text as JSON spells it, with no character of it a wildcard. */
    private static String containing(String text) {
        var spelled = new StringBuilder();
        JsonStringEncoder.getInstance().quoteAsString(Texts.clean(text), spelled);
        return "%" + spelled.toString().replaceAll("[\\\\%_]", "\\\\$0") + "%";
    }

    /** From the constants themselves, so that a new type can be asked for as soon as it can be published. */
    private static List<String> knownTypes() {
        var types = new TreeSet<>(Set.of("git", "github"));
        for (Field constant : EventTypes.class.getFields()) {
            try {
                types.add(String.valueOf(constant.get(null)));
            } catch (IllegalAccessException e) {
                throw new LinkageError(constant + " is public", e);
            }
        }
        return List.copyOf(types);
    }
}
