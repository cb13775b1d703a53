package dev.conclave.gateway.policy;

import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WorstCaseCostTest {
    private static final BigDecimal PER_TOKEN = new BigDecimal("0.00001");

    @ParameterizedTest
    @CsvSource(textBlock = """
            0.61,    0,    60000, Granted[outputTokens=60000]
            0.60,    0,    60000, Granted[outputTokens=29500]
            1.00,    0.80, 60000, Granted[outputTokens=16384]
            1.00,    0.83, 60000, Wait[]
            1.00,    1.00, 60000, Wait[]
            0.05,    0,    60000, Granted[outputTokens=4000]
            0.05,    0.01, 60000, Wait[]
            0.01256, 0,    60000, Granted[outputTokens=256]
            0.01255, 0,    60000, Exhausted[]
            0.011,   0,    100,   Granted[outputTokens=100]
            0.009,   0,    0,     Exhausted[]
            -1,      0.5,  100,   Exhausted[]
            """)
    void shouldGrantLowerWaitOrRefuse(BigDecimal unspent, BigDecimal reserved, long wanted, String ruling) {
        assertThat(new WorstCaseCost(new BigDecimal("0.01"), PER_TOKEN, wanted, 256).against(unspent, reserved))
                .hasToString(ruling);
    }

    @Test
    void shouldGrantAFreeModelWithNothingLeft() {
        assertThat(new WorstCaseCost(BigDecimal.ZERO, BigDecimal.ZERO, 9, 256)
                        .against(BigDecimal.ZERO, BigDecimal.ZERO))
                .isEqualTo(new WorstCaseCost.Granted(9));
    }

    @Property(seed = "43", tries = 200)
    void shouldNeverOverspendNorWaitForNothingInAnyOrderOfCalls(@ForAll long seed) {
        var random = new Random(seed);
        BigDecimal unspent = BigDecimal.valueOf(random.nextInt(500), 2);
        var open = new ArrayList<BigDecimal>();
        for (int step = 0; step < 200; step++) {
            if (!open.isEmpty() && random.nextBoolean()) {
                BigDecimal most = open.remove(random.nextInt(open.size()));
                unspent = unspent.subtract(most.multiply(BigDecimal.valueOf(random.nextInt(101), 2)));
                continue;
            }
            var worstCase = new WorstCaseCost(
                    BigDecimal.valueOf(random.nextInt(900), 4), PER_TOKEN, random.nextInt(128_000), 256);
            long least = Math.min(256, worstCase.wanted());
            switch (worstCase.against(unspent, sum(open))) {
                case WorstCaseCost.Granted(long tokens) -> {
                    assertThat(tokens).isBetween(least, worstCase.wanted());
                    open.add(worstCase.costOf(tokens));
                }
                case WorstCaseCost.Wait() -> assertThat(open).isNotEmpty();
                case WorstCaseCost.Exhausted() ->
                    assertThat(worstCase.costOf(least)).isGreaterThan(unspent);
            }
            assertThat(sum(open)).isLessThanOrEqualTo(unspent);
        }
    }

    private static BigDecimal sum(List<BigDecimal> amounts) {
        return amounts.stream().reduce(BigDecimal.ZERO, BigDecimal::add);
    }
}
