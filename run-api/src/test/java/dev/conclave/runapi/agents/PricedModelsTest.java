package dev.conclave.runapi.agents;

import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.schemas.GatewayState;
import dev.conclave.schemas.Heartbeat;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PricedModelsTest {
    @ParameterizedTest
    @CsvSource({
        "claude-haiku-4-5, false",
        "claude-haiku-4-5-20251001, false",
        "claude-haiku-4-5[1m], false",
        "sonnet, false",
        "qwen3:8b, false",
        "claude-haiku-4, true",
        "claude-haiku-4-5-pro, true"
    })
    void shouldKnowWhatNoGatewayPrices(String model, boolean lacks) {
        List<Heartbeat> live = List.of(gateway(List.of("claude-haiku-4-5")), gateway(List.of("qwen*")));

        assertThat(PricedModels.lack(live, model)).isEqualTo(lacks);
    }

    @Test
    void shouldRefuseNothingWhereNoGatewayOrAnOlderOneRuns() {
        assertThat(PricedModels.lack(List.of(), "m")).isFalse();
        assertThat(PricedModels.lack(List.of(gateway(List.of()), gateway(null)), "m"))
                .isFalse();
    }

    private static Heartbeat gateway(List<String> priced) {
        return Heartbeat.newBuilder()
                .setService("gateway")
                .setNode("node")
                .setTime(Instant.EPOCH)
                .setGateway(GatewayState.newBuilder().setPricedModels(priced).build())
                .build();
    }
}
