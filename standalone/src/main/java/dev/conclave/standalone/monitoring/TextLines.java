package dev.conclave.standalone.monitoring;

import static java.nio.charset.StandardCharsets.UTF_8;

import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.PatternLayout;
import ch.qos.logback.classic.pattern.ClassicConverter;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.encoder.Encoder;
import ch.qos.logback.core.encoder.LayoutWrappingEncoder;
import java.util.List;
import java.util.Objects;
import org.slf4j.event.KeyValuePair;

/** A message and its key-value pairs as one text: {@code A run has ended: run=nightly status=failed}. */
public final class TextLines extends ClassicConverter {
    /** One line for each event. A message may quote an agent, who must not be able to forge a line or move the cursor. */
    public static Encoder<ILoggingEvent> encoder(LoggerContext context) {
        var layout = new PatternLayout();
        layout.getInstanceConverterMap().put("text", TextLines::new);
        layout.setPattern("%d{yyyy-MM-dd'T'HH:mm:ss.SSSX,UTC} %-5level %logger{0} %replace(%text){'\\p{Cc}', ' '}%n");
        layout.setContext(context);
        layout.start();
        var encoder = new LayoutWrappingEncoder<ILoggingEvent>();
        encoder.setLayout(layout);
        encoder.setCharset(UTF_8);
        encoder.start();
        return encoder;
    }

    static String textOf(ILoggingEvent event) {
        var text = new StringBuilder(String.valueOf(event.getFormattedMessage()));
        String separator = ": ";
        for (KeyValuePair pair : pairsOf(event)) {
            text.append(separator).append(pair.key).append('=').append(pair.value);
            separator = " ";
        }
        return text.toString();
    }

    static List<KeyValuePair> pairsOf(ILoggingEvent event) {
        return Objects.requireNonNullElse(event.getKeyValuePairs(), List.of());
    }

    @Override
    public String convert(ILoggingEvent event) {
        return textOf(event);
    }
}
