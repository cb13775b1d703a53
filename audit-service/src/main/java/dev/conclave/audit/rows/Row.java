package dev.conclave.audit.rows;

import dev.conclave.audit.proof.ChainLink;
import dev.conclave.kit.blobs.BlobReferences;
import dev.conclave.kit.kafka.BadRecordException;
import dev.conclave.kit.text.Texts;
import dev.conclave.schemas.Event;
import dev.conclave.schemas.Topics;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.EnumMap;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;

/**
 * A row of the table {@code events}.
 *
 * @param columns those that are not null, each as Postgres casts it to text, so that a row that is read back has the
 *     same {@link #sealedText}
 */
public record Row(EnumMap<Column, String> columns, String json) {
    /** Agents choose some of these texts, and an index refuses a long one. */
    private static final int MAX_COLUMN_CHARACTERS = 255;

    private static final int MAX_COST_DIGITS = 100;
    private static final long MAX_TIME_MS =
            Instant.parse("9999-12-31T23:59:59.999Z").toEpochMilli();
    private static final Pattern RUN_ID = Pattern.compile("[A-Za-z0-9][A-Za-z0-9_-]{0,62}|" + Topics.SYSTEM_KEY);

    /**
     * The row that follows the link in the event's run.
     *
     * @param latestMs the latest time of the rows before it, of all runs
     * @throws BadRecordException if the event can never be stored
     */
    public static Row of(Event event, ChainLink previous, long position, long latestMs) {
        JsonNode tree;
        String json;
        try {
            tree = RowJson.of(event, previous.seq() + 1);
            json = RowJson.text(tree);
        } catch (JacksonException | IllegalArgumentException e) {
            throw new BadRecordException("The event has no JSON form: " + e.getMessage(), e);
        }
        return of(tree, json, previous, position, timeOf(event), latestMs);
    }

    public static long timeOf(Event event) {
        return Math.clamp(event.getTime().toEpochMilli(), 0, MAX_TIME_MS);
    }

    /** What stays of this row when its run is erased: at the same position and time, but after that link. */
    public Row erasedAfter(ChainLink previous) {
        JsonNode tree = ErasedRows.remainsOf(RowJson.parse(json), previous.seq() + 1);
        return of(
                tree,
                RowJson.text(tree),
                previous,
                number(Column.POSITION),
                number(Column.TIME_MS),
                number(Column.LATEST_MS));
    }

    private static Row of(JsonNode tree, String json, ChainLink previous, long position, long timeMs, long latestMs) {
        var row = new Row(new EnumMap<>(Column.class), json);
        ChainLink link = previous.next(json);
        row.columns.put(Column.POSITION, Long.toString(position));
        row.columns.put(Column.SEQ, Long.toString(link.seq()));
        row.columns.put(Column.HASH, link.hash());
        row.columns.put(Column.TIME_MS, Long.toString(timeMs));
        row.columns.put(Column.LATEST_MS, Long.toString(Math.max(timeMs, latestMs)));
        row.index(tree);
        return row;
    }

    /** Throws {@link BadRecordException} unless the event's id and run can serve as keys just as they are. */
    public static void requireKeys(Event event) {
        String id = event.getId();
        if (id.isEmpty() || !id.equals(indexed(id))) {
            throw new BadRecordException("The id of an event must be text of 1 to 255 characters, such as a UUID");
        }
        if (!isRunId(event.getRunId())) {
            throw new BadRecordException("The run_id of an event must match " + RUN_ID);
        }
    }

    public static boolean isRunId(String text) {
        return RUN_ID.matcher(text).matches();
    }

    /** The text as a column holds it. */
    public static String indexed(String text) {
        return Texts.clean(Texts.head(text, MAX_COLUMN_CHARACTERS));
    }

    /** The names in the text of the column {@link Column#BLOBS}. */
    public static List<String> blobsIn(String column) {
        return BlobReferences.NAME
                .matcher(column)
                .results()
                .map(MatchResult::group)
                .toList();
    }

    public String text(Column column) {
        return columns.getOrDefault(column, "");
    }

    public long number(Column column) {
        return Long.parseLong(columns.getOrDefault(column, "0"));
    }

    public ChainLink link() {
        return new ChainLink(number(Column.SEQ), text(Column.HASH));
    }

    /** What the seal is made over. A null column is left out, so one that is added later changes no old seal. */
    public String sealedText() {
        var text = new StringBuilder(512);
        columns.forEach((column, value) -> text.append(column.sqlName())
                .append(' ')
                .append(value.length())
                .append(' ')
                .append(value)
                .append('\n'));
        return text.toString();
    }

    private void index(JsonNode tree) {
        put(Column.ID, tree.path("id"));
        put(Column.RUN_ID, tree.path("run_id"));
        put(Column.TYPE, tree.path("type"));
        put(Column.AGENT, tree.path("agent"));
        put(Column.ATTEMPT, tree.path("attempt"));
        put(Column.TOOL, tree.path("tool_name"));
        put(Column.OWNER, tree.path("run_accepted").path("owner"));
        put(Column.OWNER, tree.path("run_rejected").path("owner"));
        // Whichever detail is set, so that a new kind of decision is found by the same filters.
        for (JsonNode detail : tree) {
            put(Column.HOST, detail.path("host"));
            put(Column.PORT, detail.path("port"));
            put(Column.DECISION, detail.path("decision"));
            put(Column.BYTES_IN, detail.path("bytes_in"));
            put(Column.BYTES_OUT, detail.path("bytes_out"));
        }
        JsonNode model = tree.path("model");
        put(Column.MODEL, model.path("name"));
        put(Column.ESTIMATED, model.path("estimated"));
        put(Column.INPUT_TOKENS, model.path("tokens").path("input"));
        put(Column.OUTPUT_TOKENS, model.path("tokens").path("output"));
        put(Column.CACHE_READ_TOKENS, model.path("tokens").path("cache_read"));
        put(Column.CACHE_WRITE_TOKENS, model.path("tokens").path("cache_write"));
        JsonNode charged = (tree.has("sandbox") ? tree.path("sandbox") : model).path("cost_usd");
        if (charged.isNumber()) {
            BigDecimal cost = charged.decimalValue();
            if (cost.precision() + Math.abs((long) cost.scale()) <= MAX_COST_DIGITS) {
                columns.put(Column.COST_USD, cost.toPlainString());
            }
        }
        if (tree.has("blobs")) {
            columns.put(
                    Column.BLOBS,
                    tree.path("blobs")
                            .valueStream()
                            .map(JsonNode::asString)
                            .collect(Collectors.joining(",", "{", "}")));
        }
    }

    private void put(Column column, JsonNode value) {
        if (!value.isMissingNode()) {
            columns.put(column, indexed(value.asString()));
        }
    }
}
