package dev.conclave.cli.connection;

import dev.conclave.client.ConclaveClient;
import java.net.URI;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One request of a command's server, by a client other than {@link ConclaveClient}. */
public final class SingleRequest {
    private SingleRequest() {}

    /** The admin token never leaves this machine. */
    public static <C, T> T send(
            Locations locations, BiFunction<URI, @Nullable String, C> newClient, Function<C, T> request) {
        var connection = new ServerConnection(locations);
        return connection.first(client -> {
            boolean onThisMachine = connection.named().isEmpty() || ConclaveClient.isLoopback(client.server());
            Optional<String> token = locations
                    .process()
                    .variable("CONCLAVE_TOKEN")
                    .map(String::strip)
                    .or(() -> onThisMachine ? locations.localServer().adminToken() : Optional.empty());
            return request.apply(newClient.apply(client.server(), token.orElse(null)));
        });
    }
}
