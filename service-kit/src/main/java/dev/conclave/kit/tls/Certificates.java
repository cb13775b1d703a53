package dev.conclave.kit.tls;

import java.io.IOException;
import java.nio.file.Path;
import java.security.cert.CertificateEncodingException;
import java.security.cert.X509Certificate;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import org.springframework.boot.ssl.pem.PemContent;

/** The public half of the listeners' files. */
public final class Certificates {
    private Certificates() {}

    /**
     * What a remote worker is to trust, as PEM: {@code ca_file}, else the certificate if it signs itself. Empty means
     * the public authorities. It is written anew, since a file may hold a private key beside its certificates.
     */
    public static Optional<String> trustedFor(TlsSettings settings) throws IOException {
        Path authorities = settings.authorityFile();
        if (authorities != null) {
            return Optional.of(pem(read(authorities)));
        }
        X509Certificate own = read(settings.certificateFile()).getFirst();
        return own.getIssuerX500Principal().equals(own.getSubjectX500Principal())
                ? Optional.of(pem(List.of(own)))
                : Optional.empty();
    }

    /** At least one. */
    public static List<X509Certificate> read(Path file) throws IOException {
        try {
            return PemContent.load(file).getCertificates();
        } catch (IOException | IllegalStateException e) {
            throw new IOException(file + " cannot be read as PEM certificates (" + e + ")", e);
        }
    }

    private static String pem(List<X509Certificate> certificates) throws IOException {
        var text = new StringBuilder();
        try {
            for (X509Certificate certificate : certificates) {
                text.append("-----BEGIN CERTIFICATE-----\n")
                        .append(Base64.getMimeEncoder().encodeToString(certificate.getEncoded()))
                        .append("\n-----END CERTIFICATE-----\n");
            }
        } catch (CertificateEncodingException e) {
            throw new IOException(e);
        }
        return text.toString();
    }
}
