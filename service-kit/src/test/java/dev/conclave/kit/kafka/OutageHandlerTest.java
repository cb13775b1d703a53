package dev.conclave.kit.kafka;

import static org.assertj.core.api.Assertions.assertThatNoException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.errors.UnsupportedVersionException;
import org.junit.jupiter.api.Test;

/** What the handler throws, Spring logs as an error. */
class OutageHandlerTest {
    private final OutageHandler handler = new OutageHandler("group");

    @Test
    void shouldTakeACommitThatTimesOutForAnOutage() {
        assertThatNoException()
                .isThrownBy(() -> handler.handleOtherException(new TimeoutException("commit"), null, null, true));
    }

    @Test
    void shouldPassOnAFaultThatWaitingDoesNotMend() {
        var fault = new UnsupportedVersionException("too old");

        assertThatThrownBy(() -> handler.handleOtherException(fault, null, null, true))
                .hasCause(fault);
    }
}
