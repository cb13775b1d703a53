package dev.conclave.cli.connection;

import dev.conclave.cli.process.CommandFailure;
import dev.conclave.cli.process.ProcessEnvironment;
import dev.conclave.cli.server.LocalServer;
import dev.conclave.cli.server.ServerRecord;
import dev.conclave.client.ConclaveClient;
import dev.conclave.client.ConclaveException;
import dev.conclave.client.ConnectionException;
import dev.conclave.client.ProblemException;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A command's way to its server: the one that {@code CONCLAVE_URL} names, or else the home's own. */
public final class ServerConnection {
    private static final int UNAVAILABLE = 503;

    private final ProcessEnvironment process;
    private final LocalServer local;
    private @Nullable ConclaveClient client;

    public ServerConnection(Locations locations) {
        this.process = locations.process();
        this.local = locations.localServer();
    }

    /** The client of the server, which is started if it is local and not running. */
    public ConclaveClient client() {
        if (client == null) {
            client = named().orElseGet(() -> clientOf(local.obtain()));
        }
        return client;
    }

    /** Chooses the server that runs, as it is: none is started, and none is replaced for having an old configuration. */
    public Optional<ConclaveClient> running() {
        client = named().or(() -> local.find().map(this::clientOf)).orElse(null);
        return Optional.ofNullable(client);
    }

    /**
     * Makes a command's first request. An idle server may begin to exit just after it was found; then the request has
     * had no effect, and goes to the next one.
     */
    public <T> T first(Function<ConclaveClient, T> request) {
        ConclaveClient found = client();
        try {
            return request.apply(found);
        } catch (ConclaveException e) {
            boolean turnedAway = (e instanceof ConnectionException failure && failure.wasRefused())
                    || (e instanceof ProblemException problem && problem.status() == UNAVAILABLE);
            if (!turnedAway || named().isPresent() || local.find().isPresent()) {
                throw e;
            }
            client = null;
            return request.apply(client());
        }
    }

    /** The client of the server that {@code CONCLAVE_URL} names. The admin token never leaves this machine. */
    public Optional<ConclaveClient> named() {
        return process.variable("CONCLAVE_URL").map(text -> {
            try {
                var url = new URI(text.strip());
                return clientOf(url, ConclaveClient.isLoopback(url));
            } catch (URISyntaxException e) {
                throw new CommandFailure(
                        CommandFailure.INVALID, "CONCLAVE_URL is not a URL. It should look like http://HOST:PORT");
            }
        });
    }

    public ConclaveClient clientOf(ServerRecord server) {
        return clientOf(server.url(), true);
    }

    /** The token that {@link #client} shows, for another kind of client of the same server. */
    public Optional<String> token() {
        return token(named().isEmpty() || ConclaveClient.isLoopback(client().server()));
    }

    private Optional<String> token(boolean onThisMachine) {
        return process.variable("CONCLAVE_TOKEN")
                .map(String::strip)
                .or(() -> onThisMachine ? local.adminToken() : Optional.empty());
    }

    private ConclaveClient clientOf(URI url, boolean onThisMachine) {
        Optional<String> token = token(onThisMachine);
        try {
            return new ConclaveClient(url, token.orElse(null));
        } catch (IllegalArgumentException e) {
            throw new CommandFailure(
                    CommandFailure.INVALID, FailureHandler.messageOf(e) + ". Check CONCLAVE_URL and CONCLAVE_TOKEN.");
        }
    }
}
