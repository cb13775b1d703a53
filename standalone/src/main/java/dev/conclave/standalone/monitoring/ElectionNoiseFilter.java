package dev.conclave.standalone.monitoring;

import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.classic.spi.IThrowableProxy;
import ch.qos.logback.core.filter.Filter;
import ch.qos.logback.core.spi.FilterReply;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.kafka.common.errors.NotControllerException;

/**
 * As it starts, the embedded broker may send itself a request just before it has become the active controller. Kafka
 * sends that again, but logs an error first. This drops that line, and none of the controller's others.
 */
public final class ElectionNoiseFilter extends Filter<ILoggingEvent> {
    @Override
    public FilterReply decide(ILoggingEvent event) {
        boolean isNoise = event.getLoggerName().equals("kafka.server.ControllerApis")
                && Stream.iterate(event.getThrowableProxy(), Objects::nonNull, IThrowableProxy::getCause)
                        .anyMatch(fault -> fault.getClassName().equals(NotControllerException.class.getName()));
        return isNoise ? FilterReply.DENY : FilterReply.NEUTRAL;
    }
}
