package dev.conclave.standalone.monitoring;

import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.spi.LoggingEvent;
import ch.qos.logback.core.spi.FilterReply;
import java.io.IOException;
import java.util.concurrent.CompletionException;
import kafka.server.ControllerApis;
import org.apache.kafka.common.errors.NotControllerException;
import org.junit.jupiter.api.Test;

class ElectionNoiseFilterTest {
    @Test
    void shouldDropOnlyTheControllersWordThatItIsNotActiveYet() {
        var early = new CompletionException(new NotControllerException("The active controller appears to be node 1."));

        assertThat(replyTo(ControllerApis.class, early)).isEqualTo(FilterReply.DENY);
        assertThat(replyTo(ControllerApis.class, new IOException("No space left")))
                .isEqualTo(FilterReply.NEUTRAL);
        assertThat(replyTo(ControllerApis.class, null)).isEqualTo(FilterReply.NEUTRAL);
        assertThat(replyTo(getClass(), early)).isEqualTo(FilterReply.NEUTRAL);
    }

    private static FilterReply replyTo(Class<?> source, Throwable fault) {
        return new ElectionNoiseFilter()
                .decide(new LoggingEvent(
                        "", new LoggerContext().getLogger(source), Level.ERROR, "Failed", fault, null));
    }
}
