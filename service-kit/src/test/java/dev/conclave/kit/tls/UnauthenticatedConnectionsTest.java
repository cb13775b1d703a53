package dev.conclave.kit.tls;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class UnauthenticatedConnectionsTest {
    @Test
    void shouldMakeRoomAtTheCostOfTheSourceThatHoldsMost() {
        var lobby = new UnauthenticatedConnections<String>(3);
        lobby.enter("worker", "sandboxes");
        lobby.enter("first", "flood");

        assertThat(lobby.enter("second", "flood")).isEmpty();
        assertThat(lobby.enter("third", "flood")).contains("first");
        assertThat(lobby.leave("first")).isFalse();
        assertThat(lobby.leave("worker")).isTrue();
    }
}
