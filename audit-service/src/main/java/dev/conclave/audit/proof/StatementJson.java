package dev.conclave.audit.proof;

import dev.conclave.kit.text.Json;
import java.util.Optional;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.DeserializationFeature;

/** The JSON of the evidence. */
public final class StatementJson {
    private StatementJson() {}

    public static String write(Object statement) {
        return Json.MAPPER.writeValueAsString(statement);
    }

    /** Empty for text that is no such record. It may have been tampered with, so that is no error. */
    public static <T> Optional<T> read(String text, Class<T> type) {
        try {
            return Optional.ofNullable(Json.MAPPER
                    .readerFor(type)
                    .with(DeserializationFeature.FAIL_ON_NULL_CREATOR_PROPERTIES)
                    .<T>readValue(text));
        } catch (JacksonException malformed) {
            return Optional.empty();
        }
    }
}
