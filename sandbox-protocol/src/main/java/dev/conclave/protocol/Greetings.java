package dev.conclave.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.util.Optional;

/** The line that opens each connection out of a sandbox. */
public final class Greetings {
    /** The version of the frames that this release's worker speaks. */
    public static final String VERSION = "3";

    /** To the bridge, before the version and the token. */
    public static final String WORKER = "CONCLAVE-WORKER";

    public static final String BLOB = "CONCLAVE-BLOB";
    public static final String CALL = "CONCLAVE-CALL";

    /** To the gateway, before the token. */
    public static final String GATEWAY = "CONCLAVE ";

    /** To a TLS listener, before the token. The greeting of the bridge or the gateway follows. */
    public static final String TLS = "CONCLAVE-TLS 1 ";

    private static final int LONGEST = 256;

    private Greetings() {}

    public static byte[] worker(String token) {
        return line(String.join(" ", WORKER, VERSION, token));
    }

    public static byte[] blob(String token, String sha256) {
        return line(String.join(" ", BLOB, VERSION, token, sha256));
    }

    public static byte[] call(String token, String id) {
        return line(String.join(" ", CALL, VERSION, token, id));
    }

    public static byte[] gateway(String token) {
        return line(GATEWAY + token);
    }

    public static byte[] tls(String token) {
        return line(TLS + token);
    }

    /** Reads one line, and not a byte more. Empty unless it is a greeting that starts so. */
    public static Optional<String> readToken(InputStream in, String start) throws IOException {
        byte[] line = new byte[LONGEST];
        for (int length = 0; length < line.length && in.read(line, length, 1) > 0; length++) {
            if (line[length] == '\n') {
                String text = new String(line, 0, length, UTF_8);
                return text.startsWith(start) ? Optional.of(text.substring(start.length())) : Optional.empty();
            }
        }
        return Optional.empty();
    }

    private static byte[] line(String text) {
        return (text + "\n").getBytes(UTF_8);
    }
}
