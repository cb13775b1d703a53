package dev.conclave.standalone.monitoring;

import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.LoggingEvent;
import dev.conclave.kit.events.Attempt;
import dev.conclave.kit.text.Json;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.slf4j.LoggerFactory;
import org.slf4j.event.KeyValuePair;
import tools.jackson.databind.JsonNode;

class JsonLinesTest {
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

    private static String subjectOf(JsonNode line) {
        return String.join(
                " ",
                line.path("run").asString("-"),
                line.path("agent").asString("-"),
                line.path("attempt").asString("-"));
    }

    private static JsonNode line(String message, KeyValuePair... pairs) {
        var logger = (Logger) LoggerFactory.getLogger(JsonLinesTest.class);
        var event = new LoggingEvent("", logger, Level.WARN, message, new Exception("why"), null);
        event.setKeyValuePairs(List.of(pairs));
        return Json.MAPPER.readTree(new JsonLines().encode(event));
    }
}
