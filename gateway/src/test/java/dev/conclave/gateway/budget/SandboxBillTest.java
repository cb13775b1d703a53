package dev.conclave.gateway.budget;

import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.schemas.SandboxCharge;
import dev.conclave.schemas.SandboxMeter;
import java.time.Instant;
import org.junit.jupiter.api.Test;

class SandboxBillTest {
    private static final Instant START = Instant.parse("2026-01-01T00:00:00Z");
    private static final SandboxMeter RUNNING = SandboxMeter.newBuilder()
            .setRunId("run")
            .setAgent("a")
            .setAttempt(1)
            .setRevision(1)
            .setBackend("e2b")
            .setUsdPerMinute("0.6")
            .setUsedMs(0)
            .setRunningSince(START)
            .setMaxMs(60_000)
            .build();

    @Test
    void shouldAnnounceEveryTenSeconds() {
        assertThat(at(SandboxBill.EMPTY, 9_999, RUNNING).charges()).isZero();
        SandboxBill first = at(SandboxBill.EMPTY, 10_000, RUNNING);

        assertThat(first.since(SandboxBill.EMPTY, RUNNING).getCostUsd()).isEqualTo("0.1");
        assertThat(at(first, 19_999, RUNNING).charges()).isEqualTo(1);
    }

    @Test
    void shouldNotGoBackForAGatewayWithASlowClock() {
        assertThat(at(at(SandboxBill.EMPTY, 5000, RUNNING), 3000, RUNNING).chargedMs())
                .isEqualTo(5000);
        assertThat(at(SandboxBill.EMPTY, -3000, RUNNING).chargedMs()).isZero();
    }

    @Test
    void shouldChargeNoMoreThanTheTimeOut() {
        assertThat(at(SandboxBill.EMPTY, 86_400_000, RUNNING).chargedMs()).isEqualTo(60_000);
    }

    @Test
    void shouldGiveBackWhatWasChargedPastTheEnd() {
        SandboxBill ahead = at(SandboxBill.EMPTY, 12_000, RUNNING);
        SandboxMeter ended = still(true);

        SandboxBill last = at(ahead, 13_000, ended);

        assertThat(last.since(ahead, ended))
                .isEqualTo(new SandboxCharge(2, "e2b", "0.6", "-0.05", "0.07", 7000L, false, true));
        assertThat(last.isPast(ended)).isTrue();
    }

    @Test
    void shouldStandStillDuringAPauseAndIgnoreAnOlderMeter() {
        SandboxBill paused = SandboxBill.EMPTY.at(START, still(false)).announced(still(false), true);

        assertThat(paused.budgetSpent()).isFalse();
        assertThat(at(paused, 50_000, still(false))).isEqualTo(paused);
        assertThat(paused.isPast(RUNNING)).isTrue();
    }

    @Test
    void shouldTellOfASpentBudgetAtOnceAndOnce() {
        SandboxBill spent = SandboxBill.EMPTY.at(START, RUNNING).announced(RUNNING, true);

        assertThat(spent.since(SandboxBill.EMPTY, RUNNING).getBudgetSpent()).isTrue();
        assertThat(spent.announced(RUNNING, true)).isEqualTo(spent);
    }

    private static SandboxBill at(SandboxBill bill, long ms, SandboxMeter meter) {
        return bill.at(START.plusMillis(ms), meter).announced(meter, false);
    }

    private static SandboxMeter still(boolean ended) {
        return SandboxMeter.newBuilder(RUNNING)
                .setRevision(2)
                .setUsedMs(7000)
                .setRunningSince(null)
                .setEnded(ended)
                .build();
    }
}
