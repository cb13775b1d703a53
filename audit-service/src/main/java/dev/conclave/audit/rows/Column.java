package dev.conclave.audit.rows;

import java.util.Arrays;
import java.util.Locale;
import java.util.function.Function;
import java.util.stream.Collectors;

/** The columns of the table {@code events} that a row's seal covers: all but the seal, and the JSON that is hashed. */
public enum Column {
    POSITION("bigint"),
    SEQ("bigint"),
    TIME_MS("bigint"),
    LATEST_MS("bigint"),
    ID("text"),
    RUN_ID("text"),
    TYPE("text"),
    AGENT("text"),
    ATTEMPT("integer"),
    TOOL("text"),
    HOST("text"),
    PORT("integer"),
    DECISION("text"),
    BYTES_IN("bigint"),
    BYTES_OUT("bigint"),
    MODEL("text"),
    COST_USD("numeric"),
    ESTIMATED("boolean"),
    INPUT_TOKENS("bigint"),
    OUTPUT_TOKENS("bigint"),
    CACHE_READ_TOKENS("bigint"),
    CACHE_WRITE_TOKENS("bigint"),
    BLOBS("text[]"),
    HASH("text"),
    OWNER("text");

    private final String sqlName = name().toLowerCase(Locale.ROOT);
    private final String sqlType;

    Column(String sqlType) {
        this.sqlType = sqlType;
    }

    /** A list for SQL, with one item for each column. */
    public static String each(Function<Column, String> item) {
        return Arrays.stream(values()).map(item).collect(Collectors.joining(", "));
    }

    public String sqlName() {
        return sqlName;
    }

    public String sqlType() {
        return sqlType;
    }
}
