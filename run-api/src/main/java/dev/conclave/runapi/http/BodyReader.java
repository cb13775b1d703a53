package dev.conclave.runapi.http;

import dev.conclave.kit.document.Document;
import dev.conclave.kit.document.TextDecoder;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import org.springframework.http.HttpStatus;
import org.springframework.web.server.ResponseStatusException;

/** Reads a small body of JSON or YAML, so that its faults are reported as those of a run file are. */
public final class BodyReader {
    private static final int MAX_BYTES = 512 * 1024;
    private static final int MAX_DEPTH = 4;

    private BodyReader() {}

    public static Document read(HttpServletRequest request) throws IOException {
        byte[] bytes = request.getInputStream().readNBytes(MAX_BYTES + 1);
        if (bytes.length > MAX_BYTES) {
            throw new ResponseStatusException(
                    HttpStatus.CONTENT_TOO_LARGE, "The body is larger than 512 KiB. Send less.");
        }
        return Document.parse(TextDecoder.decode(bytes, "body"), "body", MAX_DEPTH);
    }
}
