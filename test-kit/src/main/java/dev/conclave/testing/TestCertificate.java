package dev.conclave.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A certificate and its key as an operator makes them, with {@code openssl}. */
public record TestCertificate(Path certificate, Path key) {
    public static TestCertificate selfSigned(Path folder, String host) throws IOException {
        return make(folder, host, List.of());
    }

    /** One for that host, with this one as its authority. */
    public TestCertificate issue(Path folder, String host) throws IOException {
        return make(folder, host, List.of("-CA", certificate.toString(), "-CAkey", key.toString()));
    }

    /** The {@code tls} section for listeners on two free ports of loopback. */
    public String section(String host) throws IOException {
        InetAddress loopback = InetAddress.ofLiteral("127.0.0.1");
        try (var bridge = new ServerSocket(0, 1, loopback);
                var gateway = new ServerSocket(0, 1, loopback)) {
            return """
                    tls:
                      host: %s
                      address: 127.0.0.1
                      bind: 127.0.0.1
                      bridge_port: %d
                      gateway_port: %d
                      certificate_file: %s
                      key_file: %s
                    """.formatted(host, bridge.getLocalPort(), gateway.getLocalPort(), certificate, key);
        }
    }

    private static TestCertificate make(Path folder, String host, List<String> signer) throws IOException {
        var made = new TestCertificate(folder.resolve(host + ".crt"), folder.resolve(host + ".key"));
        var command = new ArrayList<>(List.of("openssl", "req", "-x509", "-nodes", "-days", "2", "-newkey", "ec"));
        command.addAll(List.of("-pkeyopt", "ec_paramgen_curve:P-256", "-subj", "/CN=" + host));
        command.addAll(List.of("-addext", "subjectAltName=DNS:" + host));
        command.addAll(List.of("-out", made.certificate.toString(), "-keyout", made.key.toString()));
        command.addAll(signer);
        Process openssl = new ProcessBuilder(command).redirectErrorStream(true).start();
        String said = new String(openssl.getInputStream().readAllBytes(), UTF_8);
        if (openssl.onExit().join().exitValue() != 0) {
            throw new IOException("openssl made no certificate: " + said);
        }
        return made;
    }
}
