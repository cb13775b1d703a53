package dev.conclave.standalone.monitoring;

import ch.qos.logback.classic.encoder.JsonEncoder;
import ch.qos.logback.classic.spi.ILoggingEvent;
import dev.conclave.kit.events.Attempt;
import dev.conclave.kit.text.Json;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slf4j.event.KeyValuePair;

/**
 * One JSON object for each line of the log, with {@code run}, {@code agent} and {@code attempt} where the thread serves
 * an attempt or the message names one. They come from its key-value pairs, so quoted text cannot set them.
 */
public final class JsonLines extends JsonEncoder {
    private static final Pattern ATTEMPT_KEY = Pattern.compile("([^/]+)/([^/]+)/([0-9]{1,9})");

    public JsonLines() {
        setWithFormattedMessage(true);
        setWithMessage(false);
        setWithArguments(false);
        setWithContext(false);
        setWithSequenceNumber(false);
        setWithNanoseconds(false);
    }

    @Override
    protected void appendCustomFields(StringBuilder line, ILoggingEvent event) {
        var fields = new LinkedHashMap<String, Object>();
        addAttempt(fields, event.getMDCPropertyMap().get(Attempt.LOG_KEY));
        for (KeyValuePair pair : Objects.requireNonNullElse(event.getKeyValuePairs(), List.<KeyValuePair>of())) {
            switch (pair.key) {
                case "run", "agent" -> fields.put(pair.key, String.valueOf(pair.value));
                case Attempt.LOG_KEY -> addAttempt(fields, pair.value);
                default -> {}
            }
        }
        fields.forEach((key, value) ->
                line.append(",\"").append(key).append("\":").append(Json.MAPPER.writeValueAsString(value)));
    }

    private static void addAttempt(Map<String, Object> fields, @Nullable Object key) {
        Matcher parts = ATTEMPT_KEY.matcher(String.valueOf(key));
        if (parts.matches()) {
            fields.put("run", parts.group(1));
            fields.put("agent", parts.group(2));
            fields.put("attempt", Integer.valueOf(parts.group(3)));
        }
    }
}
