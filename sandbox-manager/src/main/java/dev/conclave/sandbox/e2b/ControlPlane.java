package dev.conclave.sandbox.e2b;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.conclave.kit.text.Json;
import dev.conclave.sandbox.backend.SandboxException;
import dev.conclave.sandbox.e2b.E2bHttp.Retry;
import java.net.InetAddress;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** E2B's REST API, as {@code spec/openapi.yml} of {@code e2b-dev/infra} has it. */
final class ControlPlane {
    private static final Duration PATIENCE = Duration.ofSeconds(75);
    private static final Duration PROBE_PATIENCE = Duration.ofSeconds(8);
    private static final String KEY = "X-API-Key";
    private static final int NOT_FOUND = 404;
    private static final int CONFLICT = 409;

    private final E2bHttp wire;
    private final E2bSettings settings;
    private final Supplier<String> key;

    /** With no key the supplier throws, and so nothing is sent. */
    ControlPlane(E2bHttp wire, E2bSettings settings, Supplier<String> key) {
        this.wire = wire;
        this.settings = settings;
        this.key = key;
    }

    /** Returns if the API answers and takes the key. */
    void check(String node) {
        HttpRequest request = request("GET", listing(node) + "&limit=1", null);
        if (!json("list sandboxes", wire.send(request, PROBE_PATIENCE, Retry.NEVER))
                .isArray()) {
            throw new SandboxException("What answers at e2b.api_url is not E2B's API.");
        }
    }

    /**
     * Makes a sandbox that can reach one address and that no stranger can reach. The rule has the address and not a
     * name, since E2B matches names only on ports 80 and 443, and they would need DNS.
     */
    Vm create(String template, String node, String name, InetAddress reachable) {
        ObjectNode body = lease().put("templateID", template).put("autoPause", false);
        body.putObject("metadata").put(Vm.NODE, node).put(Vm.NAME, name);
        body.putPOJO(
                "network",
                Map.of(
                        "allowPublicTraffic", false,
                        "allowOut", List.of(reachable.getHostAddress() + "/32"),
                        "denyOut", List.of("0.0.0.0/0")));
        HttpResponse<byte[]> reply = wire.send(request("POST", "/v2/sandboxes", body), PATIENCE, Retry.IF_NOT_DONE);
        if (lacksRoute(reply)) {
            reply = wire.send(request("POST", "/sandboxes", body.put("secure", true)), PATIENCE, Retry.IF_NOT_DONE);
        }
        return Vm.of(json("create it", reply));
    }

    Optional<Vm> find(String id) {
        HttpResponse<byte[]> reply = send("GET", "/sandboxes/" + id, null);
        return reply.statusCode() == NOT_FOUND
                ? Optional.empty()
                : Optional.of(Vm.of(json("describe the sandbox", reply)));
    }

    /** The node's sandboxes, running or paused. Others share the account, so the filter is not left to E2B alone. */
    List<Vm> list(String node) {
        var found = new ArrayList<Vm>();
        for (String page = ""; page != null; ) {
            HttpResponse<byte[]> reply = send("GET", listing(node) + page, null);
            json("list sandboxes", reply).forEach(sandbox -> found.add(Vm.of(sandbox)));
            page = reply.headers()
                    .firstValue("X-Next-Token")
                    .filter(token -> !token.isEmpty())
                    .map(token -> "&nextToken=" + URLEncoder.encode(token, UTF_8))
                    .orElse(null);
        }
        return found.stream().filter(vm -> vm.node().equals(node)).toList();
    }

    /** Moves E2B's time-out a whole lease ahead. It does nothing to a sandbox that is paused or gone. */
    void renew(String id) {
        HttpResponse<byte[]> reply = send("POST", "/sandboxes/" + id + "/timeout", lease());
        if (reply.statusCode() != NOT_FOUND && reply.statusCode() != CONFLICT) {
            require("extend the sandbox's time", reply);
        }
    }

    /** A conflict usually means that it is paused already, but only its state can say so. */
    void pause(String id) {
        HttpResponse<byte[]> reply = send("POST", "/sandboxes/" + id + "/pause", Json.MAPPER.createObjectNode());
        if (reply.statusCode() / 100 != 2 && !find(id).map(Vm::paused).orElse(true)) {
            require("pause the sandbox", reply);
        }
    }

    /** Resumes it if it is paused, with a new lease. */
    void resume(String id) {
        HttpResponse<byte[]> reply = send("POST", "/v2/sandboxes/" + id + "/connect", lease());
        if (lacksRoute(reply)) {
            reply = send("POST", "/sandboxes/" + id + "/connect", lease());
        }
        if (reply.statusCode() != NOT_FOUND) {
            require("resume the sandbox", reply);
        }
    }

    void kill(String id) {
        HttpResponse<byte[]> reply = send("DELETE", "/sandboxes/" + id, null);
        if (reply.statusCode() != NOT_FOUND) {
            require("kill the sandbox", reply);
        }
    }

    /** E2B's SDK has moved to routes under {@code /v2}, which a self-hosted E2B may not have yet. */
    private static boolean lacksRoute(HttpResponse<byte[]> reply) {
        return reply.statusCode() == NOT_FOUND || reply.statusCode() == 405 || reply.statusCode() == 400;
    }

    private ObjectNode lease() {
        return Json.MAPPER.createObjectNode().put("timeout", settings.lease().toSeconds());
    }

    private static String listing(String node) {
        return "/v2/sandboxes?state=running,paused&metadata="
                + URLEncoder.encode(Vm.NODE + "=" + URLEncoder.encode(node, UTF_8), UTF_8);
    }

    private HttpResponse<byte[]> send(String method, String path, @Nullable JsonNode body) {
        return wire.send(request(method, path, body), PATIENCE, Retry.ANY_PASSING_FAULT);
    }

    private HttpRequest request(String method, String path, @Nullable JsonNode body) {
        var request =
                HttpRequest.newBuilder(URI.create(settings.apiUrl() + path)).header(KEY, key.get());
        return body == null
                ? request.method(method, HttpRequest.BodyPublishers.noBody()).build()
                : request.header("Content-Type", "application/json")
                        .method(method, HttpRequest.BodyPublishers.ofByteArray(Json.MAPPER.writeValueAsBytes(body)))
                        .build();
    }

    private static JsonNode json(String purpose, HttpResponse<byte[]> reply) {
        require(purpose, reply);
        try {
            return Json.MAPPER.readTree(reply.body());
        } catch (JacksonException e) {
            throw new SandboxException("What answers at e2b.api_url is not E2B's API.");
        }
    }

    private static void require(String purpose, HttpResponse<byte[]> reply) {
        if (reply.statusCode() / 100 == 2) {
            return;
        }
        String advice = switch (reply.statusCode()) {
            case 401 -> " Check the key that the backend's api_key_env names.";
            case 429 -> " Lower the backend's max_concurrent to what your E2B plan allows.";
            default -> "";
        };
        String sentKey = reply.request().headers().firstValue(KEY).orElseThrow();
        throw new SandboxException(
                "E2B would not " + purpose + " (" + E2bHttp.complaint(reply, sentKey) + ")." + advice);
    }
}
