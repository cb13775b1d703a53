package dev.conclave.runapi.batches;

import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.runapi.access.Caller;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class BudgetShareTest {
    @Test
    void shouldNeverHoldMoreThanIsLeftNorWaitForNothing() {
        var random = new Random(20);
        for (int round = 0; round < 500; round++) {
            BigDecimal max = cents(random.nextInt(500));
            BigDecimal own = random.nextBoolean() ? null : cents(1 + random.nextInt(200));
            int slots = 1 + random.nextInt(5);
            BigDecimal spent = BigDecimal.ZERO;
            var held = new ArrayList<BigDecimal>();
            for (int pending = 30; pending > 0; ) {
                BudgetShare share = BudgetShare.of(batch(own, max, slots, spent), held, pending);
                if (share instanceof BudgetShare.Granted granted) {
                    held.add(granted.usd());
                    pending--;
                    assertThat(held.stream().reduce(spent, BigDecimal::add)).isLessThanOrEqualTo(max);
                    assertThat(granted.usd()).isPositive().isLessThanOrEqualTo(own == null ? max : own);
                    assertThat(held).hasSizeLessThanOrEqualTo(slots);
                } else if (share instanceof BudgetShare.Wait) {
                    spent = spent.add(held.remove(random.nextInt(held.size())).multiply(cents(random.nextInt(101))));
                } else {
                    assertThat(max.subtract(spent)).isLessThan(new BigDecimal("0.001"));
                    break;
                }
            }
        }
    }

    @Test
    void shouldShareWhatIsLeftAmongTheFreeSlotsUnlessARunHasABudgetOfItsOwn() {
        assertThat(BudgetShare.of(batch(null, cents(900), 4, cents(100)), List.of(), 10))
                .isEqualTo(new BudgetShare.Granted(new BigDecimal("2.000000"), false));
        assertThat(BudgetShare.of(batch(cents(500), cents(900), 4, cents(100)), List.of(cents(500)), 10))
                .isEqualTo(new BudgetShare.Wait());
        assertThat(BudgetShare.of(batch(cents(500), cents(900), 4, cents(600)), List.of(), 10))
                .isEqualTo(new BudgetShare.Granted(new BigDecimal("3.000000"), true));
    }

    private static BigDecimal cents(int cents) {
        return BigDecimal.valueOf(cents, 2);
    }

    private static Batch batch(BigDecimal own, BigDecimal max, int slots, BigDecimal spent) {
        return new Batch(
                "b", Caller.ADMIN, own, max, slots, false, spent, "running", null, null, null, Instant.EPOCH, null);
    }
}
