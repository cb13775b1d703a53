package dev.conclave.worker.remote;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.Socket;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.SSLSocketFactory;
import javax.net.ssl.TrustManagerFactory;
import jdk.net.ExtendedSocketOptions;
import org.jspecify.annotations.Nullable;

/** Makes TLS connections to one address, which must prove to be the named host. It needs no DNS. */
final class TlsDialer {
    private static final int PATIENCE_MILLIS = 10_000;

    /** A sandbox that wakes from a snapshot has connections that only a probe shows to be dead. */
    private static final int KEEP_ALIVE_SECONDS = 10;

    private final String host;
    private final InetAddress address;
    private final SSLSocketFactory sockets;

    /** With no authorities, which are PEM, it trusts the public ones. */
    TlsDialer(String host, InetAddress address, @Nullable String authorities) throws IOException {
        this.host = host;
        this.address = address;
        try {
            var trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
            trust.init(authorities == null ? null : storeOf(authorities));
            SSLContext context = SSLContext.getInstance("TLSv1.3");
            context.init(null, trust.getTrustManagers(), null);
            sockets = context.getSocketFactory();
        } catch (GeneralSecurityException e) {
            throw new IOException("TLS could not be set up: " + e, e);
        }
    }

    /** Returns once the certificate is verified. */
    SSLSocket dial(int port) throws IOException {
        var plain = new Socket(Proxy.NO_PROXY);
        try {
            plain.setTcpNoDelay(true);
            plain.setKeepAlive(true);
            plain.setOption(ExtendedSocketOptions.TCP_KEEPIDLE, KEEP_ALIVE_SECONDS);
            plain.setOption(ExtendedSocketOptions.TCP_KEEPINTERVAL, KEEP_ALIVE_SECONDS);
            plain.connect(new InetSocketAddress(address, port), PATIENCE_MILLIS);
            var secure = (SSLSocket) sockets.createSocket(plain, host, port, true);
            SSLParameters parameters = secure.getSSLParameters();
            parameters.setEndpointIdentificationAlgorithm("HTTPS");
            parameters.setProtocols(new String[] {"TLSv1.3"});
            secure.setSSLParameters(parameters);
            secure.setSoTimeout(PATIENCE_MILLIS);
            secure.startHandshake();
            secure.setSoTimeout(0);
            return secure;
        } catch (IOException e) {
            plain.close();
            throw e;
        }
    }

    String describe(int port) {
        return host + " at " + address.getHostAddress() + ":" + port;
    }

    private static KeyStore storeOf(String pem) throws GeneralSecurityException, IOException {
        KeyStore store = KeyStore.getInstance(KeyStore.getDefaultType());
        store.load(null, null);
        for (Certificate authority : CertificateFactory.getInstance("X.509")
                .generateCertificates(new ByteArrayInputStream(pem.getBytes(UTF_8)))) {
            store.setCertificateEntry("authority-" + store.size(), authority);
        }
        return store;
    }
}
