package dev.conclave.scheduler.store;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import dev.conclave.kit.kafka.BadRecordException;
import dev.conclave.kit.text.Json;
import java.util.List;
import java.util.Map;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.json.JsonMapper;

/**
 * The stored form of plans and states, which every later release must read. An absent field reads as null, zero, false
 * or an empty list or map, so adding one needs no new format; an empty list that differs from null must not be stored.
 */
final class StoredJson {
    /** Raised only by a change that an earlier release would misread. */
    static final int FORMAT = 1;

    private static final JsonSetter.Value EMPTY_IF_ABSENT = JsonSetter.Value.forValueNulls(Nulls.AS_EMPTY);
    private static final JsonMapper MAPPER = Json.MAPPER
            .rebuild()
            .disable(
                    DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES,
                    DeserializationFeature.FAIL_ON_NULL_FOR_PRIMITIVES)
            .changeDefaultPropertyInclusion(inclusion -> inclusion.withValueInclusion(JsonInclude.Include.NON_NULL))
            .withConfigOverride(List.class, list -> list.setNullHandling(EMPTY_IF_ABSENT))
            .withConfigOverride(Map.class, map -> map.setNullHandling(EMPTY_IF_ABSENT))
            .build();

    private StoredJson() {}

    static String write(Object value) {
        return MAPPER.writeValueAsString(value);
    }

    static <T> T read(int format, String json, Class<T> type) {
        if (format > FORMAT) {
            throw new LaterFormatException(format);
        }
        try {
            return MAPPER.readValue(json, type);
        } catch (JacksonException e) {
            // Unlike a later format, which waits for the upgrade, this must not hold up the events of other runs.
            throw new BadRecordException("A stored run cannot be read: " + e.getOriginalMessage(), e);
        }
    }
}
