package dev.conclave.standalone.monitoring;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.encoder.JsonEncoder;
import ch.qos.logback.classic.spi.LoggingEvent;
import dev.conclave.kit.events.Attempt;
import dev.conclave.kit.text.Json;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.slf4j.LoggerFactory;
import org.slf4j.event.KeyValuePair;
import tools.jackson.databind.JsonNode;

class JsonLinesTest {
    private static final Logger LOGGER = (Logger) LoggerFactory.getLogger(JsonLinesTest.class);

    @Test
    void shouldNameTheAttemptOfTheMessage() {
        JsonNode line = line("A sandbox failed", new KeyValuePair("attempt", "nightly/fixer-1/2"));

        assertThat(subjectOf(line)).isEqualTo("nightly fixer-1 2");
        assertThat(line.at("/throwable/message").asString()).isEqualTo("why");
    }

    @Test
    void shouldNameTheAttemptOfTheThread() {
        JsonNode line = CompletableFuture.supplyAsync(
                        () -> {
                            new Attempt("nightly", "fixer", 1).markThread();
                            return line("A request failed");
                        },
                        Thread.ofVirtual()::start)
                .join();

        assertThat(subjectOf(line)).isEqualTo("nightly fixer 1");
    }

    @Test
    void shouldLetNoQuotedTextNameARun() {
        assertThat(subjectOf(line("Failed", new KeyValuePair("cause", "x run=other attempt=a/b/1"))))
                .isEqualTo("- - -");
        assertThat(subjectOf(line("Failed", new KeyValuePair("run", "\",\n\"agent\":\"x"))))
                .isEqualTo("\",\n\"agent\":\"x - -");
    }

    @Test
    void shouldGiveEachPairAFieldThatHidesNoOther() {
        JsonNode line = line(
                "Dead letter",
                new KeyValuePair("offset", 7L),
                new KeyValuePair("level", "x"),
                new KeyValuePair("attempt", 4));

        assertThat(line.path("offset").longValue()).isEqualTo(7);
        assertThat(line.path("level").asString()).isEqualTo("WARN");
        assertThat(line.has("attempt")).isFalse();
        assertThat(line.path("formattedMessage").asString()).isEqualTo("Dead letter: offset=7 level=x attempt=4");
    }

    /** The first release wrote its lines with that encoder. */
    @Test
    void shouldHaveTheFieldsOfLogbacksOwnEncoder() {
        var logbacks = new JsonEncoder();
        logbacks.setWithFormattedMessage(true);
        logbacks.setWithMessage(false);
        logbacks.setWithArguments(false);
        logbacks.setWithContext(false);
        logbacks.setWithSequenceNumber(false);
        logbacks.setWithNanoseconds(false);
        var fault = new IOException("outer \"é\"", new IllegalStateException());
        fault.addSuppressed(new IOException("beside"));

        for (Exception cause : Arrays.asList(fault, null)) {
            var event = new LoggingEvent("", LOGGER, Level.WARN, "At {}\n\u001b/", cause, new Object[] {"x"});
            byte[] ours = JsonLines.encoder(new LoggerContext()).encode(event);

            assertThat(Json.MAPPER.readTree(ours)).isEqualTo(Json.MAPPER.readTree(logbacks.encode(event)));
            assertThat(new String(ours, UTF_8)).endsWith("}\n").hasLineCount(1);
        }
    }

    private static String subjectOf(JsonNode line) {
        return String.join(
                " ",
                line.path("run").asString("-"),
                line.path("agent").asString("-"),
                line.path("attempt").asString("-"));
    }

    private static JsonNode line(String message, KeyValuePair... pairs) {
        var event = new LoggingEvent("", LOGGER, Level.WARN, message, new Exception("why"), null);
        event.setKeyValuePairs(List.of(pairs));
        return Json.MAPPER.readTree(JsonLines.encoder(new LoggerContext()).encode(event));
    }
}
