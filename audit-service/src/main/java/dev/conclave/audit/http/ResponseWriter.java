package dev.conclave.audit.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.conclave.kit.text.Json;
import jakarta.servlet.http.HttpServletResponse;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.OutputStreamWriter;
import java.io.Writer;
import tools.jackson.core.StreamWriteFeature;

/** Writes replies directly, whatever the request accepts, since most are stored text or streams. */
final class ResponseWriter {
    private ResponseWriter() {}

    /** Flush it when done, but never close it: a reply that a fault cuts short must not look complete. */
    static Writer text(HttpServletResponse response, String contentType) throws IOException {
        response.setContentType(contentType);
        return new BufferedWriter(new OutputStreamWriter(response.getOutputStream(), UTF_8));
    }

    static void json(HttpServletResponse response, Object body) throws IOException {
        json(response, "application/json", body);
    }

    static void json(HttpServletResponse response, String contentType, Object body) throws IOException {
        response.setContentType(contentType);
        response.getOutputStream()
                .write(Json.MAPPER
                        .writer()
                        .with(StreamWriteFeature.WRITE_BIGDECIMAL_AS_PLAIN)
                        .writeValueAsBytes(body));
    }
}
