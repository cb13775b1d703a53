package dev.conclave.runapi.rest;

import dev.conclave.kit.blobs.PlainJson;
import dev.conclave.kit.document.Document;
import dev.conclave.kit.document.TextDecoder;
import dev.conclave.kit.document.Value;
import dev.conclave.kit.text.Json;
import dev.conclave.kit.text.Texts;
import dev.conclave.runapi.access.Caller;
import dev.conclave.runapi.access.Role;
import dev.conclave.runapi.access.Token;
import dev.conclave.runapi.access.TokenService;
import dev.conclave.runapi.http.JsonResponses;
import dev.conclave.runapi.profiles.Profiles;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ResponseStatusException;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** Makes, lists and revokes tokens, and tells a caller who they are. */
@RestController
@RequestMapping("/api/v1")
final class TokenRoutes {
    private static final int MAX_BODY_BYTES = 64 * 1024;
    private static final Duration LONGEST_LIFE = Duration.ofDays(3650);

    private final TokenService tokens;
    private final Profiles profiles;
    private final Clock clock;

    TokenRoutes(TokenService tokens, Profiles profiles, Clock clock) {
        this.tokens = tokens;
        this.profiles = profiles;
        this.clock = clock;
    }

    @GetMapping("/whoami")
    ResponseEntity<byte[]> whoami(Caller caller) {
        return JsonResponses.ok(objectOf(
                caller,
                profiles.byName().keySet().stream().filter(caller::mayUse).toList()));
    }

    @GetMapping("/tokens")
    ResponseEntity<byte[]> list() {
        ObjectNode reply = Json.MAPPER.createObjectNode();
        reply.putArray("tokens")
                .addAll(tokens.all().stream().map(this::objectOf).toList());
        return JsonResponses.ok(reply);
    }

    @PostMapping("/tokens")
    ResponseEntity<byte[]> create(HttpServletRequest request, Caller caller) throws IOException {
        byte[] body = request.getInputStream().readNBytes(MAX_BODY_BYTES + 1);
        if (body.length > MAX_BODY_BYTES) {
            throw new ResponseStatusException(
                    HttpStatus.CONTENT_TOO_LARGE, "The body is larger than " + MAX_BODY_BYTES + " bytes.");
        }
        TokenService.Order order =
                Document.parse(TextDecoder.decode(body, "body"), "body", 3).read(this::orderIn);
        TokenService.Issued issued = tokens.create(order, caller)
                .orElseThrow(() -> new ResponseStatusException(
                        HttpStatus.CONFLICT,
                        "An active token is named '" + order.name() + "'. Revoke it first, or choose another name."));
        return JsonResponses.json(
                ResponseEntity.status(HttpStatus.CREATED),
                objectOf(issued.token()).put("token", issued.secret()));
    }

    @PostMapping("/tokens/{name}/revoke")
    ResponseEntity<byte[]> revoke(@PathVariable String name, Caller caller) {
        if (name.equals(Caller.ADMIN.id())) {
            throw new ResponseStatusException(
                    HttpStatus.BAD_REQUEST,
                    "That token is the file admin.token in the server's home. Delete it and restart the server.");
        }
        return JsonResponses.ok(objectOf(tokens.revoke(name, caller)
                .orElseThrow(() -> new ResponseStatusException(
                        HttpStatus.NOT_FOUND, "No token is named '" + Texts.shorten(name, 80) + "'."))));
    }

    private TokenService.Order orderIn(Value body) {
        Value name = body.get("name");
        Value role = body.get("role");
        var _ = name.parse(Token::checkName);
        if (!role.isPresent()) {
            role.problem("is required; use one of: " + String.join(", ", Role.LABELS));
        }
        Optional<Role> chosen = role.oneOf(Role.LABELS).map(Role::of);
        Value given = body.get("profiles");
        return new TokenService.Order(
                name.text(),
                chosen.orElse(Role.AUDITOR),
                chosen.map(known -> profilesIn(given, known)).orElse(List.of()),
                body.get("expires_in_seconds")
                        .whole(1, LONGEST_LIFE.toSeconds())
                        .map(Duration::ofSeconds)
                        .orElse(null));
    }

    private List<String> profilesIn(Value given, Role role) {
        if (role != Role.RUNNER) {
            if (!given.list().isEmpty()) {
                given.problem("has no effect with the role " + role.label() + "; remove it, or use the role runner");
            }
            return List.of();
        }
        Set<String> known = profiles.byName().keySet();
        if (!given.isPresent() && known.contains(Profiles.DEFAULT)) {
            return List.of(Profiles.DEFAULT);
        }
        if (given.list().isEmpty()) {
            given.problem("must name at least one of: " + String.join(", ", known));
        }
        return given.list().stream()
                .flatMap(profile -> profile.oneOf(known).stream())
                .distinct()
                .toList();
    }

    private ObjectNode objectOf(Token token) {
        ObjectNode object = objectOf(token.holder(), token.profiles())
                .put("name", token.name())
                .put("status", token.status(clock.instant()))
                .put("created_by", token.createdBy());
        putTime(object, "created_at", token.createdAt());
        putTime(object, "last_used_at", token.lastUsedAt());
        putTime(object, "revoked_at", token.revokedAt());
        return token.revokedBy() == null ? object : object.put("revoked_by", token.revokedBy());
    }

    private static ObjectNode objectOf(Caller caller, List<String> profiles) {
        ObjectNode object = Json.MAPPER
                .createObjectNode()
                .put("id", caller.id())
                .put("role", caller.role().label());
        ArrayNode names = object.putArray("profiles");
        profiles.forEach(names::add);
        putTime(object, "expires_at", caller.expiresAt());
        return object;
    }

    private static void putTime(ObjectNode object, String field, @Nullable Instant time) {
        if (time != null) {
            object.put(field, PlainJson.time(time));
        }
    }
}
