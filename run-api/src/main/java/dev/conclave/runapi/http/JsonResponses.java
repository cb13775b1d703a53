package dev.conclave.runapi.http;

import dev.conclave.kit.document.Problem;
import dev.conclave.kit.text.Json;
import dev.conclave.kit.text.Texts;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.List;
import java.util.function.Consumer;
import org.springframework.http.HttpStatus;
import org.springframework.http.HttpStatusCode;
import org.springframework.http.MediaType;
import org.springframework.http.ResponseEntity;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.StreamWriteConstraints;
import tools.jackson.core.StreamWriteFeature;
import tools.jackson.core.exc.JacksonIOException;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** The bodies of replies. They are JSON whatever the request says that it accepts. */
public final class JsonResponses {
    /** An agent's output may be nested as deeply as the parser admits, and then stands some levels down in a reply. */
    private static final JsonMapper WRITER = JsonMapper.builder(JsonFactory.builder()
                    .streamWriteConstraints(StreamWriteConstraints.builder()
                            .maxNestingDepth(2000)
                            .build())
                    // Closing a reply that failed halfway would end it as if it were whole.
                    .disable(StreamWriteFeature.AUTO_CLOSE_TARGET, StreamWriteFeature.FLUSH_PASSED_TO_STREAM)
                    .build())
            .build();

    private JsonResponses() {}

    public static ResponseEntity<byte[]> ok(JsonNode body) {
        return json(ResponseEntity.ok(), body);
    }

    public static ResponseEntity<byte[]> json(ResponseEntity.BodyBuilder reply, JsonNode body) {
        return reply.contentType(MediaType.APPLICATION_JSON).body(WRITER.writeValueAsBytes(body));
    }

    /** For a body that may be too large for memory: it leaves as it is written. */
    public static void stream(HttpServletResponse response, HttpStatus status, Consumer<JsonGenerator> body)
            throws IOException {
        response.setStatus(status.value());
        response.setContentType(MediaType.APPLICATION_JSON_VALUE);
        try {
            JsonGenerator out = WRITER.createGenerator(response.getOutputStream());
            body.accept(out);
            out.close();
        } catch (JacksonIOException e) {
            throw e.getCause();
        }
    }

    public static ResponseEntity<byte[]> problem(HttpStatusCode status, String detail, List<Problem> errors) {
        return ResponseEntity.status(status)
                .contentType(MediaType.APPLICATION_PROBLEM_JSON)
                .body(problemDocument(status, detail, errors));
    }

    private static byte[] problemDocument(HttpStatusCode status, String detail, List<Problem> errors) {
        ObjectNode document = Json.MAPPER
                .createObjectNode()
                .put("type", "about:blank")
                .put("title", HttpStatus.valueOf(status.value()).getReasonPhrase())
                .put("status", status.value())
                .put("detail", detail);
        for (Problem problem : errors) {
            ObjectNode error = document.withArrayProperty("errors").addObject().put("field", problem.field());
            if (problem.line() > 0) {
                error.put("line", problem.line());
            }
            error.put("message", Texts.clean(problem.message()));
        }
        return WRITER.writeValueAsBytes(document);
    }
}
