package dev.conclave.cli.connection;

import dev.conclave.cli.process.CommandFailure;
import dev.conclave.client.ConclaveClient;
import java.net.URI;

/** For commands that go past the REST API, to what is embedded in the home's own server. */
public final class HomeServer {
    private HomeServer() {}

    /**
     * Returns once that server runs.
     *
     * @throws CommandFailure if {@code CONCLAVE_URL} names another
     */
    public static void require(Locations locations) {
        var connection = new ServerConnection(locations);
        URI used = connection.client().server();
        boolean own = connection.named().isEmpty()
                || (ConclaveClient.isLoopback(used)
                        && locations
                                .localServer()
                                .find()
                                .filter(server -> server.url().getPort() == used.getPort())
                                .isPresent());
        if (!own) {
            throw new CommandFailure(
                    CommandFailure.INVALID,
                    "This command works on the broker, not through CONCLAVE_URL. Run it with that server's home and"
                            + " configuration.");
        }
    }
}
