package dev.conclave.gateway.git.wire;

import dev.conclave.gateway.git.ForgeClient;
import dev.conclave.gateway.git.RepositoryAccess;
import dev.conclave.gateway.git.RepositoryName;
import dev.conclave.gateway.git.mirror.MirrorStore;
import dev.conclave.gateway.http.ConnectionScope;
import dev.conclave.gateway.http.Exchange;
import dev.conclave.gateway.http.HeaderFilter;
import dev.conclave.gateway.http.Refusal;
import dev.conclave.gateway.policy.PolicyDecision;
import dev.conclave.gateway.policy.Url;
import dev.conclave.gateway.upstream.UpstreamReply;
import dev.conclave.gateway.upstream.UpstreamRequest;
import dev.conclave.kit.text.Json;
import dev.conclave.kit.tokens.Tokens;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.security.DigestInputStream;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.apache.hc.core5.http.Header;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** LFS downloads. The forge's signed addresses stay in the gateway, which keeps each file beside its mirror. */
final class LfsHandler {
    private static final String TYPE = "application/vnd.git-lfs+json";
    private static final int MAX_JSON_BYTES = 1 << 20;

    /** What an LFS pointer says of its file. */
    record Pointer(String oid, long size) {
        static Pointer of(GitRequest request) {
            String[] parts =
                    request.rest().substring("/info/lfs/objects/".length()).split("\\?size=", 2);
            return new Pointer(parts[0], Long.parseLong(parts[1]));
        }
    }

    private final ForgeClient forge;
    private final MirrorStore mirrors;

    LfsHandler(ForgeClient forge, MirrorStore mirrors) {
        this.forge = forge;
        this.mirrors = mirrors;
    }

    /** Gives each file an address on the gateway. Whether the forge has it shows when that is asked for. */
    static void batch(Exchange exchange, PolicyDecision granted, GitRecord record) throws IOException, Refusal {
        JsonNode request;
        try {
            request = Json.MAPPER.readTree(exchange.readBody(MAX_JSON_BYTES));
        } catch (JacksonException e) {
            throw Refusal.badRequest("The body of an LFS request must be JSON.");
        }
        if (!request.path("operation").asString("").equals("download")) {
            record.facts().setOperation("lfs_upload");
            record.enforce(new PolicyDecision.Denied(
                    "policy", "LFS files cannot be uploaded from a sandbox. Push without them."));
        }
        record.enforce(granted);
        String base = exchange.target().replaceFirst("batch$", "");
        ObjectNode reply = Json.MAPPER.createObjectNode().put("transfer", "basic");
        ArrayNode objects = reply.putArray("objects");
        for (JsonNode wanted : request.path("objects")) {
            String oid = wanted.path("oid").asString("");
            long size = wanted.path("size").asLong(0);
            objects.addObject()
                    .put("oid", oid)
                    .put("size", size)
                    .put("authenticated", true)
                    .putObject("actions")
                    .putObject("download")
                    .put("href", base + oid + "?size=" + size);
        }
        respond(exchange, 200, reply);
        record.succeeded();
    }

    static void respond(Exchange exchange, int status, JsonNode json) throws IOException {
        exchange.respond(status, List.of(HeaderFilter.of("Content-Type", TYPE)), Json.MAPPER.writeValueAsBytes(json));
    }

    void download(Exchange exchange, RepositoryName name, Pointer pointer) throws IOException, Refusal {
        Path file =
                Files.createDirectories(mirrors.folderOf(name).resolve("lfs")).resolve(pointer.oid());
        if (Files.notExists(file)) {
            RepositoryAccess access = forge.accessTo(name, exchange.tether());
            Path partial = Files.createTempFile(mirrors.scratch(), "lfs", null);
            try {
                store(locate(name, pointer, access, exchange.tether()), pointer, partial, exchange.tether());
                Files.move(partial, file, StandardCopyOption.ATOMIC_MOVE);
            } catch (IOException e) {
                throw forge.explain(name, access, exchange.tether().explain(e));
            } catch (JacksonException | IllegalArgumentException e) {
                throw forge.explain(name, access, "its LFS reply makes no sense");
            } finally {
                Files.deleteIfExists(partial);
            }
        }
        Files.copy(
                file,
                exchange.begin(
                        200, List.of(HeaderFilter.of("Content-Type", "application/octet-stream")), Files.size(file)));
        exchange.end();
    }

    private UpstreamRequest locate(RepositoryName name, Pointer pointer, RepositoryAccess access, ConnectionScope scope)
            throws IOException, Refusal {
        var headers = new ArrayList<>(access.gitHeaders());
        headers.addAll(List.of(
                HeaderFilter.of("Accept", TYPE),
                HeaderFilter.of("Content-Type", TYPE),
                HeaderFilter.of("User-Agent", "git-lfs (Conclave)")));
        byte[] body = Json.MAPPER.writeValueAsBytes(Map.of(
                "operation", "download", "objects", List.of(Map.of("oid", pointer.oid(), "size", pointer.size()))));
        Url url = forge.settings().gitUrl(name).append("/info/lfs/objects/batch");
        try (UpstreamReply reply = forge.send(UpstreamRequest.of("POST", url, headers, body), scope)) {
            if (reply.status() != 200) {
                throw forge.explain(name, reply.status());
            }
            JsonNode action =
                    Json.MAPPER.readTree(reply.readAll(MAX_JSON_BYTES)).at("/objects/0/actions/download");
            if (!action.has("href")) {
                throw new Refusal(
                        404, "not_found", "The forge has no LFS file " + pointer.oid() + " for " + name + ".");
            }
            List<Header> signed = action.path("header").properties().stream()
                    .filter(header -> HeaderFilter.isEndToEnd(header.getKey()))
                    .map(header ->
                            HeaderFilter.of(header.getKey(), header.getValue().asString()))
                    .toList();
            return UpstreamRequest.of("GET", Url.parse(action.path("href").asString()), signed, new byte[0]);
        }
    }

    private void store(UpstreamRequest download, Pointer pointer, Path file, ConnectionScope scope) throws IOException {
        try (UpstreamReply reply = forge.send(download, scope)) {
            if (reply.status() != 200) {
                throw new IOException("its LFS storage answered " + reply.status());
            }
            MessageDigest digest = Tokens.newDigest();
            Files.copy(new DigestInputStream(reply.decodedBody(), digest), file, StandardCopyOption.REPLACE_EXISTING);
            if (!HexFormat.of().formatHex(digest.digest()).equals(pointer.oid())) {
                throw new IOException("its LFS storage sent other content than " + pointer.oid());
            }
        }
    }
}
