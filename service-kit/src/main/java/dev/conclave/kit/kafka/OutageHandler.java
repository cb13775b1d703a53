package dev.conclave.kit.kafka;

import java.util.Map;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.common.errors.RetriableException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.kafka.listener.DefaultErrorHandler;
import org.springframework.kafka.listener.MessageListenerContainer;
import org.springframework.kafka.listener.RetryListener;
import org.springframework.util.backoff.BackOff;
import org.springframework.util.backoff.ExponentialBackOff;

/** What a consumer group does while something is away: it tries again without limit, and skips no record. */
final class OutageHandler extends DefaultErrorHandler {
    private static final Logger LOG = LoggerFactory.getLogger(Subscriptions.class);

    private final String group;

    OutageHandler(String group) {
        super(backOff());
        this.group = group;
        // By default a few kinds of exception make Spring skip the record.
        setClassifications(Map.of(), true);
        setRetryListeners(new RetryListener() {
            @Override
            public void failedDelivery(ConsumerRecord<?, ?> record, @Nullable Exception cause, int attempt) {}

            @Override
            public void failedDelivery(ConsumerRecords<?, ?> records, Exception cause, int attempt) {
                if (Integer.bitCount(attempt) == 1) {
                    LOG.atWarn()
                            .addKeyValue("group", group)
                            .addKeyValue("attempt", attempt)
                            .setCause(cause)
                            .log("Retrying a batch");
                }
            }
        });
    }

    /** A commit of offsets fails while the broker is away. The consumer goes on, and a later commit covers them. */
    @Override
    public void handleOtherException(
            Exception fault, Consumer<?, ?> consumer, MessageListenerContainer container, boolean batchListener) {
        if (fault instanceof RetriableException) {
            LOG.atWarn()
                    .addKeyValue("group", group)
                    .addKeyValue("cause", fault.getMessage())
                    .log("Kafka does not answer a consumer");
        } else {
            super.handleOtherException(fault, consumer, container, batchListener);
        }
    }

    private static BackOff backOff() {
        var backOff = new ExponentialBackOff(100, 2);
        backOff.setMaxInterval(3000);
        return backOff;
    }
}
