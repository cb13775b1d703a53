package dev.conclave.runapi.registry;

import dev.conclave.kit.service.Platform;
import dev.conclave.kit.text.Json;
import dev.conclave.kit.text.Texts;
import dev.conclave.schemas.SchemaVersion;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.avro.Schema;
import org.springframework.http.MediaType;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.ModelAttribute;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;

/** The part of Confluent's API that serializers and deserializers call. */
@RestController
@RequestMapping("/registry")
public final class RegistryRoutes {
    private static final MediaType MEDIA_TYPE = MediaType.parseMediaType("application/vnd.schemaregistry.v1+json");
    private static final int MAX_BODY_BYTES = 1 << 20;
    private static final String COMPATIBILITY = "FULL_TRANSITIVE";
    private static final Pattern LEVEL = Pattern.compile("NONE|(BACKWARD|FORWARD|FULL)(_TRANSITIVE)?");

    private final SubjectIndex subjects;
    private final boolean replaced;

    RegistryRoutes(Platform platform) {
        subjects = new SubjectIndex(platform.kafka().topicPrefix());
        replaced = platform.configuration().asWritten().path("schema_registry").hasNonNull("url");
    }

    /** With another registry the records carry its ids, and an answer from here would decode them wrongly. */
    @ModelAttribute
    void requireBuiltIn() {
        if (replaced) {
            throw new RegistryException(
                    RegistryException.NO_SUCH_ROUTE,
                    "The built-in registry is off. Use the one that schema_registry.url names.");
        }
    }

    @GetMapping("/subjects")
    ResponseEntity<byte[]> subjects() {
        return ok(subjects.names());
    }

    @GetMapping("/subjects/{subject}/versions")
    ResponseEntity<byte[]> versions(@PathVariable("subject") String subject) {
        return ok(
                subjects.versions(subject).stream().map(SchemaVersion::version).toList());
    }

    @GetMapping("/subjects/{subject}/versions/{version}")
    ResponseEntity<byte[]> version(@PathVariable("subject") String subject, @PathVariable("version") String version) {
        return describe(subject, subjects.version(subject, version));
    }

    @GetMapping("/subjects/{subject}/versions/{version}/schema")
    ResponseEntity<byte[]> bareSchema(
            @PathVariable("subject") String subject, @PathVariable("version") String version) {
        return ok(
                Json.MAPPER.readTree(subjects.version(subject, version).schema().toString()));
    }

    @GetMapping("/schemas/ids/{id}")
    ResponseEntity<byte[]> byId(@PathVariable("id") String id) {
        Map.Entry<String, SchemaVersion> found = subjects.byId(id);
        return describe(found.getKey(), found.getValue());
    }

    @GetMapping("/schemas/types")
    ResponseEntity<byte[]> types() {
        return ok(List.of("AVRO"));
    }

    @PostMapping("/subjects/{subject}")
    ResponseEntity<byte[]> lookUp(@PathVariable("subject") String subject, InputStream body) throws IOException {
        return describe(
                subject,
                subjects.equivalent(subject, schemaIn(body))
                        .orElseThrow(
                                () -> new RegistryException(RegistryException.SCHEMA_NOT_FOUND, "Schema not found.")));
    }

    @PostMapping("/subjects/{subject}/versions")
    ResponseEntity<byte[]> register(@PathVariable("subject") String subject, InputStream body) throws IOException {
        return describe(subject, subjects.register(subject, schemaIn(body)));
    }

    @GetMapping("/config")
    ResponseEntity<byte[]> config() {
        return ok(Map.of("compatibilityLevel", COMPATIBILITY));
    }

    @GetMapping("/config/{subject}")
    ResponseEntity<byte[]> subjectConfig(
            @PathVariable("subject") String subject,
            @RequestParam(name = "defaultToGlobal", defaultValue = "false") String defaultToGlobal) {
        if (!Boolean.parseBoolean(defaultToGlobal)) {
            throw new RegistryException(
                    RegistryException.NO_SUBJECT_CONFIG,
                    "Subject '" + subject + "' has no compatibility level of its own.");
        }
        return config();
    }

    /** Some clients ask for a level whenever they register. The level in force implies every other, so it is met. */
    @PutMapping("/config/{subject}")
    ResponseEntity<byte[]> requireLevel(@PathVariable("subject") String subject, InputStream body) throws IOException {
        var _ = subjects.versions(subject);
        String level = read(body, RegistryException.INVALID_COMPATIBILITY)
                .path("compatibility")
                .asString("");
        if (!LEVEL.matcher(level).matches()) {
            throw new RegistryException(
                    RegistryException.INVALID_COMPATIBILITY, "The compatibility must match " + LEVEL + ".");
        }
        return ok(Map.of("compatibility", level));
    }

    @DeleteMapping("/subjects/**")
    ResponseEntity<byte[]> delete() {
        return onRefusal(SubjectIndex.readOnly("They cannot be deleted."));
    }

    @RequestMapping("/**")
    ResponseEntity<byte[]> other() {
        return onRefusal(
                new RegistryException(RegistryException.NO_SUCH_ROUTE, "The built-in registry has no such route."));
    }

    @ExceptionHandler
    ResponseEntity<byte[]> onRefusal(RegistryException refusal) {
        String message = Texts.shorten(String.valueOf(refusal.getMessage()), 2000);
        return reply(refusal.status(), Map.of("error_code", refusal.code(), "message", message));
    }

    private static Schema schemaIn(InputStream body) throws IOException {
        JsonNode request = read(body, RegistryException.INVALID_SCHEMA);
        if (request.hasNonNull("schemaType")
                && !request.path("schemaType").asString("").equals("AVRO")) {
            throw new RegistryException(RegistryException.INVALID_SCHEMA, "The schemaType must be AVRO.");
        }
        try {
            return new Schema.Parser().parse(request.path("schema").asString(""));
        } catch (RuntimeException e) { // Avro's parser throws many kinds.
            throw new RegistryException(RegistryException.INVALID_SCHEMA, "Invalid schema: " + e.getMessage(), e);
        }
    }

    private static JsonNode read(InputStream body, int codeIfInvalid) throws IOException {
        byte[] bytes = body.readNBytes(MAX_BODY_BYTES + 1);
        if (bytes.length > MAX_BODY_BYTES) {
            throw new RegistryException(RegistryException.TOO_LARGE, "The request is larger than 1 MiB.");
        }
        try {
            return Json.MAPPER.readTree(bytes);
        } catch (JacksonException e) {
            throw new RegistryException(codeIfInvalid, "The request is not JSON.", e);
        }
    }

    private static ResponseEntity<byte[]> describe(String subject, SchemaVersion version) {
        return ok(Json.MAPPER
                .createObjectNode()
                .put("subject", subject)
                .put("version", version.version())
                .put("id", version.id())
                .put("schemaType", "AVRO")
                .put("schema", version.schema().toString()));
    }

    private static ResponseEntity<byte[]> ok(Object body) {
        return reply(200, body);
    }

    private static ResponseEntity<byte[]> reply(int status, Object body) {
        return ResponseEntity.status(status).contentType(MEDIA_TYPE).body(Json.MAPPER.writeValueAsBytes(body));
    }
}
