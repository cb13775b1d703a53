package dev.conclave.cli;

import dev.conclave.client.JsonObject;
import java.io.IOException;
import java.net.Proxy;
import java.net.Socket;
import java.net.URI;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.time.Instant;

/** Initialises what every call to a server needs, on another core, while picocli reads the command line. */
final class ClientPreloader {
    private ClientPreloader() {}

    static void begin() {
        Thread.ofPlatform().daemon().name("head-start").start(ClientPreloader::initialise);
    }

    /** It connects to nothing. */
    private static void initialise() {
        try {
            var _ = JsonObject.parse("{\"list\": [1, \"text\"]}");
            var _ = MessageDigest.getInstance("SHA-256").digest();
            var _ = URI.create("http://127.0.0.1/").toURL().openConnection(Proxy.NO_PROXY);
            new Socket(Proxy.NO_PROXY).close();
            var _ = Instant.parse("2000-01-01T00:00:00Z");
        } catch (IOException | NoSuchAlgorithmException e) {
            // The command meets the same fault, and reports it.
        }
    }
}
