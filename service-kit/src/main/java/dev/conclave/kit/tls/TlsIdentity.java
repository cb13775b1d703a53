package dev.conclave.kit.tls;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.Signature;
import java.security.cert.Certificate;
import java.security.cert.X509Certificate;
import java.util.List;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocketFactory;
import javax.net.ssl.TrustManager;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.boot.ssl.pem.PemContent;

/** A certificate with its key. A renewal is taken up as soon as the two files match again. */
final class TlsIdentity {
    private static final Logger LOG = LoggerFactory.getLogger(TlsIdentity.class);
    private static final char[] NO_PASSWORD = {};

    private final Path certificateFile;
    private final Path keyFile;
    private List<Long> seen;
    private SSLSocketFactory sockets;

    private TlsIdentity(Path certificateFile, Path keyFile) throws IOException {
        this.certificateFile = certificateFile;
        this.keyFile = keyFile;
        seen = changeTimes();
        sockets = read();
    }

    /** The message of its exception names the file and what is wrong with it. */
    static TlsIdentity load(Path certificateFile, Path keyFile) throws IOException {
        return new TlsIdentity(certificateFile, keyFile);
    }

    synchronized SSLSocketFactory sockets() {
        List<Long> now = changeTimes();
        if (!now.equals(seen)) {
            seen = now;
            try {
                sockets = read();
                LOG.atInfo().addKeyValue("file", certificateFile).log("Took up a new certificate");
            } catch (IOException e) {
                LOG.atWarn().addKeyValue("cause", e.getMessage()).log("Keeping the certificate that was loaded before");
            }
        }
        return sockets;
    }

    private List<Long> changeTimes() {
        return List.of(certificateFile.toFile().lastModified(), keyFile.toFile().lastModified());
    }

    private SSLSocketFactory read() throws IOException {
        List<X509Certificate> chain = Certificates.read(certificateFile);
        PrivateKey key = readKey();
        if (!belongTogether(key, chain.getFirst())) {
            throw new IOException(keyFile + " is not the key of the first certificate in " + certificateFile);
        }
        try {
            KeyStore store = KeyStore.getInstance("JKS");
            store.load(null, null);
            store.setKeyEntry("listener", key, NO_PASSWORD, chain.toArray(Certificate[]::new));
            var keys = KeyManagerFactory.getInstance("SunX509");
            keys.init(store, NO_PASSWORD);
            SSLContext context = SSLContext.getInstance("TLSv1.3");
            context.init(keys.getKeyManagers(), new TrustManager[0], null);
            return context.getSocketFactory();
        } catch (GeneralSecurityException e) {
            throw new IOException(certificateFile + " cannot serve TLS (" + e + ")", e);
        }
    }

    private PrivateKey readKey() throws IOException {
        try {
            return requireNonNull(PemContent.load(keyFile).getPrivateKey());
        } catch (IOException | RuntimeException e) {
            throw new IOException(keyFile + " cannot be read as a PEM private key with no password (" + e + ")", e);
        }
    }

    private static boolean belongTogether(PrivateKey key, X509Certificate certificate) {
        try {
            Signature signature = Signature.getInstance(
                    switch (key.getAlgorithm()) {
                        case "RSA" -> "SHA256withRSA";
                        case "EC" -> "SHA256withECDSA";
                        default -> key.getAlgorithm();
                    });
            signature.initSign(key);
            byte[] signed = signature.sign();
            signature.initVerify(certificate.getPublicKey());
            return signature.verify(signed);
        } catch (GeneralSecurityException ofAnotherKind) {
            return false;
        }
    }
}
