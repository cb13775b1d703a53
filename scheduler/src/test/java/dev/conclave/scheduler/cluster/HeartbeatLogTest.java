package dev.conclave.scheduler.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.schemas.Heartbeat;
import java.time.Instant;
import org.junit.jupiter.api.Test;

class HeartbeatLogTest {
    private static final String SELF = "run-api/one";
    private static final String MANAGER = "sandbox-manager/one";

    private HeartbeatLog presence = HeartbeatLog.startingAt(SELF, at(0));

    @Test
    void shouldCallAManagerSilentAfterThirtySecondsOfHearingItself() {
        hear(MANAGER, 2);

        hearItself(2, 32);
        assertThat(presence.isSilent(MANAGER, at(32))).isFalse();
        assertThat(presence.isSilent(MANAGER, at(33))).isTrue();
    }

    @Test
    void shouldNotCountAnOutageOfTheBrokerAsSilence() {
        hear(MANAGER, 1);
        assertThat(presence.isSilent(MANAGER, at(60))).isFalse();

        hearItself(60, 88);
        assertThat(presence.isSilent(MANAGER, at(89))).isFalse();
        assertThat(presence.isSilent(MANAGER, at(91))).isTrue();
    }

    @Test
    void shouldNotTrustItselfWhileItReadsABacklog() {
        presence = presence.with(SELF, beat(SELF, 1), at(40));

        assertThat(presence.hears(at(40))).isFalse();
    }

    @Test
    void shouldGiveAManagerThatShutDownTheTimeToRestart() {
        hearItself(2, 20);
        presence = presence.with(MANAGER, null, at(20));
        hearItself(22, 48);

        assertThat(presence.live(at(48))).extracting(Heartbeat::getService).containsExactly("run-api");
        assertThat(presence.isSilent(MANAGER, at(49))).isFalse();
    }

    @Test
    void shouldForgetAServiceThatStopsBeating() {
        hear(MANAGER, 1);

        assertThat(presence.live(at(11))).hasSize(1);
        assertThat(presence.live(at(12))).isEmpty();
    }

    private void hearItself(int from, int to) {
        for (int second = from; second <= to; second += 2) {
            hear(SELF, second);
        }
    }

    private void hear(String key, int second) {
        presence = presence.with(key, beat(key, second), at(second));
    }

    private static Heartbeat beat(String key, int second) {
        return Heartbeat.newBuilder()
                .setService(key.replace("/one", ""))
                .setNode("one")
                .setTime(at(second))
                .build();
    }

    private static Instant at(int second) {
        return Instant.ofEpochSecond(second);
    }
}
