package dev.conclave.cli.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.List;
import java.util.Set;

/**
 * A process that keeps the duties of {@code conclave serve} towards the commands: the lock, the record and the exit
 * statuses. It has one unfinished run for as long as the home has a file named {@code busy}.
 */
final class StandInServer {
    private StandInServer() {}

    public static void main(String[] arguments) throws Exception {
        Path home = Path.of(System.getenv("CONCLAVE_HOME"));
        Path config = Path.of(System.getenv().getOrDefault("CONCLAVE_CONFIG", home + "/conclave.yaml"));
        if (Files.exists(config) && Files.readString(config).equals("invalid")) {
            System.err.println("conclave.yaml:1: is invalid");
            System.exit(2);
        }
        try (var lock =
                FileChannel.open(home.resolve("server.lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
            if (lock.tryLock() == null) {
                System.exit(3);
            }
            var server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
            server.createContext("/", exchange -> answer(exchange, home.resolve("busy")));
            server.start();
            Runtime.getRuntime().addShutdownHook(new Thread(() -> ServerRecord.withdraw(home)));
            var url = URI.create("http://127.0.0.1:" + server.getAddress().getPort());
            ServerRecord.announce(
                    home, url, List.of(arguments).contains("--idle-exit"), List.of(config), Set.of("STAND_IN_KEY"));
            Thread.sleep(Duration.ofMinutes(1));
            System.exit(0);
        }
    }

    private static void answer(HttpExchange exchange, Path busy) throws IOException {
        if (exchange.getRequestURI().getPath().equals("/api/v1/runs/r1/cancel")) {
            Files.delete(busy);
        }
        String body = Files.exists(busy) ? "{\"active_runs\":1,\"runs\":[{\"id\":\"r1\"}]}" : "{\"active_runs\":0}";
        exchange.sendResponseHeaders(200, 0);
        exchange.getResponseBody().write(body.getBytes(UTF_8));
        exchange.close();
    }
}
