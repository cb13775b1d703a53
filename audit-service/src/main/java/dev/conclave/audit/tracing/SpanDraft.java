package dev.conclave.audit.tracing;

import com.google.protobuf.ByteString;
import dev.conclave.kit.text.Texts;
import dev.conclave.kit.tokens.Tokens;
import io.opentelemetry.proto.common.v1.AnyValue;
import io.opentelemetry.proto.common.v1.KeyValue;
import io.opentelemetry.proto.trace.v1.Span;
import io.opentelemetry.proto.trace.v1.Status;
import java.time.Instant;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** One span of a run while its rows are read. Its ids follow from the run and its key, so it is the same when sent again. */
final class SpanDraft {
    private static final int MAX_TEXT_CHARACTERS = 16_000;

    private final Span.Builder span = Span.newBuilder();

    /** The parent's key is null for the root. */
    SpanDraft(
            String runId, String key, @Nullable String parentKey, String operation, String subject, JsonNode firstRow) {
        span.setTraceId(idOf(runId, 16))
                .setSpanId(idOf(runId + "/" + key, 8))
                .setName((operation + " " + Texts.shorten(subject, 200)).strip())
                .setKind(Span.SpanKind.SPAN_KIND_INTERNAL)
                .setStartTimeUnixNano(nanosOf(firstRow));
        if (parentKey != null) {
            span.setParentSpanId(idOf(runId + "/" + parentKey, 8));
        }
        var _ = with("gen_ai.operation.name", operation).with("gen_ai.conversation.id", runId);
    }

    SpanDraft asClient() {
        span.setKind(Span.SpanKind.SPAN_KIND_CLIENT);
        return this;
    }

    SpanDraft with(String key, String text) {
        return with(key, AnyValue.newBuilder().setStringValue(text));
    }

    SpanDraft with(String key, long number) {
        return with(key, AnyValue.newBuilder().setIntValue(number));
    }

    SpanDraft withCost(JsonNode usd) {
        return usd.isNumber()
                ? with("conclave.cost_usd", AnyValue.newBuilder().setDoubleValue(usd.doubleValue()))
                : this;
    }

    /** An absent field adds nothing. */
    SpanDraft with(String key, JsonNode field) {
        return field.isMissingNode() ? this : with(key, textOf(field));
    }

    SpanDraft failedWith(String kind) {
        span.getStatusBuilder().setCode(Status.StatusCode.STATUS_CODE_ERROR);
        return with("error.type", kind);
    }

    Span endAt(JsonNode row) {
        return span.setEndTimeUnixNano(Math.max(span.getStartTimeUnixNano(), nanosOf(row)))
                .build();
    }

    /** A large value is known by its preview. */
    static String textOf(JsonNode field) {
        return Texts.shorten((field.isObject() ? field.path("preview") : field).asString(""), MAX_TEXT_CHARACTERS);
    }

    private SpanDraft with(String key, AnyValue.Builder value) {
        span.addAttributes(KeyValue.newBuilder().setKey(key).setValue(value));
        return this;
    }

    private static long nanosOf(JsonNode row) {
        return TimeUnit.MILLISECONDS.toNanos(
                Instant.parse(row.path("time").asString()).toEpochMilli());
    }

    private static ByteString idOf(String text, int bytes) {
        return ByteString.fromHex(Tokens.sha256(text).substring(0, 2 * bytes));
    }
}
