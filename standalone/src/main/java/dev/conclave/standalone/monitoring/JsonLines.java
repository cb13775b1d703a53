package dev.conclave.standalone.monitoring;

import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.classic.spi.IThrowableProxy;
import ch.qos.logback.classic.spi.StackTraceElementProxy;
import ch.qos.logback.core.encoder.Encoder;
import dev.conclave.kit.events.Attempt;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slf4j.event.KeyValuePair;
import org.springframework.boot.logging.logback.StructuredLogEncoder;
import org.springframework.boot.logging.structured.JsonWriterStructuredLogFormatter;
import org.springframework.core.env.AbstractEnvironment;
import org.springframework.core.env.Environment;

/**
 * One JSON object for each line of the log, with a field for each key-value pair. {@code run}, {@code agent} and {@code
 * attempt} also come from the attempt that the thread serves or a pair names. Quoted text cannot set a field.
 */
public final class JsonLines extends JsonWriterStructuredLogFormatter<ILoggingEvent> {
    private static final Pattern ATTEMPT_KEY = Pattern.compile("([^/]+)/([^/]+)/([0-9]{1,9})");

    public JsonLines() {
        super(members -> members.add().usingPairs(JsonLines::writeFields), null);
    }

    public static Encoder<ILoggingEvent> encoder(LoggerContext context) {
        context.putObject(Environment.class.getName(), new AbstractEnvironment() {});
        var encoder = new StructuredLogEncoder();
        encoder.setFormat(JsonLines.class.getName());
        encoder.setContext(context);
        encoder.start();
        return encoder;
    }

    private static void writeFields(ILoggingEvent event, BiConsumer<String, @Nullable Object> out) {
        var fields = new LinkedHashMap<String, @Nullable Object>();
        addAttempt(fields, event.getMDCPropertyMap().get(Attempt.LOG_KEY));
        for (KeyValuePair pair : TextLines.pairsOf(event)) {
            if (pair.key.equals(Attempt.LOG_KEY)) {
                addAttempt(fields, pair.value);
            } else {
                boolean plain = pair.value == null || pair.value instanceof Number || pair.value instanceof Boolean;
                fields.put(pair.key, plain ? pair.value : String.valueOf(pair.value));
            }
        }
        var line = new LinkedHashMap<String, @Nullable Object>();
        line.put("timestamp", event.getTimeStamp());
        line.put("level", event.getLevel().toString());
        line.put("threadName", event.getThreadName());
        line.put("loggerName", event.getLoggerName());
        line.put("mdc", event.getMDCPropertyMap());
        line.put("formattedMessage", TextLines.textOf(event));
        line.put("throwable", event.getThrowableProxy() == null ? null : describe(event.getThrowableProxy()));
        fields.keySet().removeAll(line.keySet());
        line.forEach(out);
        fields.forEach(out);
    }

    private static void addAttempt(Map<String, @Nullable Object> fields, @Nullable Object key) {
        Matcher parts = ATTEMPT_KEY.matcher(String.valueOf(key));
        if (parts.matches()) {
            fields.put("run", parts.group(1));
            fields.put("agent", parts.group(2));
            fields.put("attempt", Integer.valueOf(parts.group(3)));
        }
    }

    private static Map<String, Object> describe(IThrowableProxy fault) {
        StackTraceElementProxy[] steps = fault.getStackTraceElementProxyArray();
        int own = steps.length - fault.getCommonFrames();
        var fields = new LinkedHashMap<String, Object>();
        fields.put("className", fault.getClassName());
        fields.put("message", String.valueOf(fault.getMessage()));
        fields.put(
                "stepArray",
                Arrays.stream(steps, 0, own > 0 ? own : steps.length)
                        .map(StackTraceElementProxy::getStackTraceElement)
                        .map(step -> Map.of(
                                "className", step.getClassName(),
                                "methodName", step.getMethodName(),
                                "fileName", String.valueOf(step.getFileName()),
                                "lineNumber", step.getLineNumber()))
                        .toList());
        if (fault.getCommonFrames() > 0) {
            fields.put("commonFramesCount", fault.getCommonFrames());
        }
        if (fault.getCause() != null) {
            fields.put("cause", describe(fault.getCause()));
        }
        if (fault.getSuppressed().length > 0) {
            fields.put(
                    "suppressed",
                    Arrays.stream(fault.getSuppressed())
                            .map(JsonLines::describe)
                            .toList());
        }
        return fields;
    }
}
