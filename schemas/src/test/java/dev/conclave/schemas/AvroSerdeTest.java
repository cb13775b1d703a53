package dev.conclave.schemas;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Instant;
import java.util.HexFormat;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AvroSerdeTest {
    private final AvroSerde<RunRequest> serde = AvroSerde.of(Topics.RUN_REQUESTS);

    @Test
    void shouldWriteTheConfluentWireFormat() {
        assertThat(serde.encode(new RunRequest(null, "é"))).containsExactly(0, 0, 0, 0, 1, 0, 4, 0xC3, 0xA9);
    }

    @Test
    void shouldReadWhatItWrote() {
        var event = Event.newBuilder()
                .setId("1")
                .setRunId("r")
                .setSource("s")
                .setType(EventTypes.AGENT_FINISHED)
                .setTime(Instant.parse("2026-01-02T03:04:05.006Z"))
                .setAgentFinished(AgentFinished.newBuilder()
                        .setStatus("succeeded")
                        .setAnswer("42")
                        .build())
                .build();
        AvroSerde<Event> events = AvroSerde.of(Topics.EVENTS);

        Event read = events.decode(events.encode(event), null);

        assertThat(read).isEqualTo(event);
        assertThat(read.getAgentFinished().getAnswer()).isInstanceOf(String.class);
    }

    @Test
    void shouldPreferTheFingerprintToAnotherRegistrysId() {
        byte[] bytes = serde.encode(new RunRequest("id", "task: x"));
        bytes[4] = 99;

        assertThat(serde.decode(bytes, serde.version().fingerprint()).getId()).isEqualTo("id");
    }

    @ParameterizedTest
    @CsvSource({
        "000000, not in the Confluent wire format",
        "7b2274223a317d, not in the Confluent wire format",
        "000000006300, id 99 is no known version of RunRequest",
        "000000000200, id 2 is no known version of RunRequest",
        "00000000010010, not a valid RunRequest",
        "000000000100feffffff0f, not a valid RunRequest"
    })
    void shouldSayWhyBytesAreUnreadable(String hex, String reason) {
        assertThatThrownBy(() -> serde.decode(HexFormat.of().parseHex(hex), null))
                .isInstanceOf(UnreadableRecordException.class)
                .hasMessageContaining(reason);
    }
}
