package dev.conclave.kit.tls;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class LobbyTest {
    @Test
    void shouldMakeRoomAtTheCostOfTheSourceThatHoldsMost() {
        var lobby = new Lobby<String>(3);
        lobby.enter("worker", "sandboxes");
        lobby.enter("first", "flood");

        assertThat(lobby.enter("second", "flood")).isEmpty();
        assertThat(lobby.enter("third", "flood")).contains("first");
        assertThat(lobby.leave("first")).isFalse();
        assertThat(lobby.leave("worker")).isTrue();
    }
}
