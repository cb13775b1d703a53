package dev.conclave.acceptance;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** The system's Squid on loopback, which opens tunnels to one port of loopback and does nothing else. */
final class Squid implements AutoCloseable {
    private final int port;
    private final Command process;

    Squid(Path folder, int originPort) throws IOException {
        try (var free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            port = free.getLocalPort();
        }
        Path configuration = Files.writeString(folder.resolve("squid.conf"), """
                http_port 127.0.0.1:%d
                acl origin port %d
                acl loopback dst 127.0.0.1
                http_access allow CONNECT loopback origin
                http_access deny all
                visible_hostname localhost
                dns_nameservers 127.0.0.1
                cache deny all
                access_log none
                cache_log /dev/null
                pid_filename none
                netdb_filename none
                pinger_enable off
                shutdown_lifetime 0 seconds
                """.formatted(port, originPort));
        process = new Command(
                List.of("squid", "-N", "-n", "bench" + port, "-f", configuration.toString()),
                Map.of("PATH", System.getenv("PATH") + ":/usr/sbin"),
                folder);
        Waiting.patiently()
                .ignoreExceptions()
                .untilAsserted(() -> new Socket(InetAddress.getLoopbackAddress(), port).close());
    }

    String url() {
        return "http://127.0.0.1:" + port;
    }

    @Override
    public void close() {
        process.terminate();
    }
}
