package dev.conclave.kit.tls;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.conclave.kit.sandboxes.SocketFolder;
import dev.conclave.kit.tokens.Tokens;
import dev.conclave.protocol.SocketNames;
import dev.conclave.testing.TestCertificate;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.StandardProtocolFamily;
import java.nio.channels.Channels;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileTime;
import java.security.KeyStore;
import java.time.Duration;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.TrustManagerFactory;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A listener in front of a socket that echoes all that it was sent, once that has ended. */
@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class TlsListenerTest {
    private static final InetAddress LOOPBACK = InetAddress.ofLiteral("127.0.0.1");
    private static final TlsListener.Bounds PATIENT = new TlsListener.Bounds(2, Duration.ofMinutes(5), 1);
    private static final TlsListener.Bounds HASTY = new TlsListener.Bounds(2, Duration.ofMillis(300), 1);
    private static final String GREETING = "CONCLAVE-TLS 1 good\n";

    private final Set<String> granted = ConcurrentHashMap.newKeySet();
    private final Set<String> asked = ConcurrentHashMap.newKeySet();
    private final AtomicInteger reached = new AtomicInteger();
    private TestCertificate certificate;
    private ServerSocketChannel echo;
    private TlsListener listener;
    private int port;

    @TempDir
    Path folder;

    @BeforeEach
    void open() throws IOException {
        granted.add(Tokens.sha256("good"));
        certificate = TestCertificate.selfSigned(folder, "node.example.test");
        echo = ServerSocketChannel.open(StandardProtocolFamily.UNIX);
        new SocketFolder(folder).bind(SocketNames.BRIDGE, echo::bind);
        Thread.ofVirtual().start(this::echoAll);
    }

    @AfterEach
    void close() throws IOException {
        listener.close();
        echo.close();
    }

    @Test
    void shouldHoldAWorkerUntilItsGrantAndThenCarryEachDirectionToItsEnd() throws Exception {
        listen(PATIENT);
        byte[] sent = new byte[1_000_000];
        new Random(1).nextBytes(sent);

        try (SSLSocket worker = dial(certificate, "CONCLAVE-TLS 1 early\n")) {
            await().until(() -> asked.contains(Tokens.sha256("early")));
            assertThat(reached).hasValue(0);
            granted.add(Tokens.sha256("early"));

            assertThat(echoed(worker, sent)).isEqualTo(sent);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"GET / HTTP/1.1\r\n", "CONCLAVE good\n", "CONCLAVE-TLS 2 good\n", "LONG"})
    void shouldHangUpOnWhatIsNoGreeting(String line) throws Exception {
        listen(PATIENT);

        try (SSLSocket stranger = dial(certificate, line.replace("LONG", "x".repeat(257)))) {
            assertHungUp(stranger);
        }
    }

    @Test
    void shouldHangUpOnSilenceAndOnATokenWithNoGrant() throws Exception {
        listen(HASTY);

        try (var silent = new Socket(LOOPBACK, port)) {
            assertHungUp(silent);
        }
        await().ignoreExceptions().until(() -> {
            try (SSLSocket stranger = dial(certificate, "CONCLAVE-TLS 1 made-up\n")) {
                assertHungUp(stranger);
            }
            return asked.contains(Tokens.sha256("made-up"));
        });
    }

    @Test
    void shouldTurnOutTheOldestStrangerWhenFullAndNeverAWorker() throws Exception {
        listen(PATIENT);

        try (SSLSocket worker = dial(certificate, GREETING)) {
            await().until(() -> reached.get() == 1);
            reached.set(0);
            try (var oldest = new Socket(LOOPBACK, port);
                    var _ = new Socket(LOOPBACK, port);
                    var _ = new Socket(LOOPBACK, port)) {
                assertHungUp(oldest);
                assertThat(echoed(worker, new byte[] {7})).containsExactly(7);
            }
        }
    }

    @Test
    void shouldBoundTheConnectionsOfOneToken() throws Exception {
        listen(PATIENT);

        try (SSLSocket _ = dial(certificate, GREETING)) {
            await().until(() -> reached.get() == 1);
            reached.set(0);
            try (SSLSocket oneTooMany = dial(certificate, GREETING)) {
                assertHungUp(oneTooMany);
            }
        }
        await().ignoreExceptions().until(() -> {
            try (SSLSocket next = dial(certificate, GREETING)) {
                return echoed(next, new byte[] {7}).length == 1;
            }
        });
    }

    @Test
    void shouldTakeUpARenewalOnceCertificateAndKeyMatch() throws Exception {
        listen(PATIENT);
        TestCertificate old = new TestCertificate(
                Files.copy(certificate.certificate(), folder.resolve("old.crt")), certificate.key());
        TestCertificate renewed = TestCertificate.selfSigned(folder, "renewed.example.test");

        replace(certificate.certificate(), renewed.certificate());
        dial(old, "").close();
        replace(certificate.key(), renewed.key());

        dial(renewed, "").close();
        assertThatThrownBy(() -> dial(old, "")).hasMessageContaining("PKIX");
    }

    private void listen(TlsListener.Bounds bounds) throws IOException {
        var server = new ServerSocket(0, 16, LOOPBACK);
        port = server.getLocalPort();
        listener = new TlsListener(
                server,
                TlsIdentity.load(certificate.certificate(), certificate.key()),
                hash -> {
                    asked.add(hash);
                    return granted.contains(hash);
                },
                new SocketFolder(folder),
                SocketNames.BRIDGE,
                bounds);
    }

    private SSLSocket dial(TestCertificate trusted, String line) throws Exception {
        KeyStore store = KeyStore.getInstance("JKS");
        store.load(null, null);
        store.setCertificateEntry(
                "trusted", Certificates.read(trusted.certificate()).getFirst());
        var trust = TrustManagerFactory.getInstance("PKIX");
        trust.init(store);
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(null, trust.getTrustManagers(), null);
        var socket = (SSLSocket) context.getSocketFactory().createSocket(LOOPBACK, port);
        socket.startHandshake();
        socket.getOutputStream().write(line.getBytes(UTF_8));
        return socket;
    }

    private void assertHungUp(Socket socket) {
        int first;
        try {
            first = socket.getInputStream().read();
        } catch (IOException reset) {
            first = -1;
        }
        assertThat(first).isEqualTo(-1);
        assertThat(reached).hasValue(0);
    }

    private void echoAll() {
        while (echo.isOpen()) {
            try (SocketChannel channel = echo.accept()) {
                reached.incrementAndGet();
                Channels.newOutputStream(channel)
                        .write(Channels.newInputStream(channel).readAllBytes());
            } catch (IOException e) {
                // The test has ended, or its client has gone.
            }
        }
    }

    private static byte[] echoed(SSLSocket socket, byte[] sent) throws IOException {
        socket.getOutputStream().write(sent);
        socket.shutdownOutput();
        return socket.getInputStream().readAllBytes();
    }

    private static void replace(Path file, Path with) throws IOException {
        Files.copy(with, file, StandardCopyOption.REPLACE_EXISTING);
        Files.setLastModifiedTime(file, FileTime.fromMillis(1_000_000));
    }
}
