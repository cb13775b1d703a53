package dev.conclave.gateway.git.wire;

import dev.conclave.gateway.git.ForgeClient;
import dev.conclave.gateway.git.RepositoryName;
import dev.conclave.gateway.git.mirror.MirrorStore;
import dev.conclave.gateway.http.Exchange;
import dev.conclave.gateway.http.HeaderFilter;
import dev.conclave.gateway.http.Refusal;
import dev.conclave.gateway.policy.PolicyDecision;
import dev.conclave.kit.text.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** Answers git-lfs. The forge's signed addresses stay in the gateway. */
final class LfsHandler {
    static final String TYPE = "application/vnd.git-lfs+json";

    private static final int MAX_JSON_BYTES = 1 << 20;

    /** What an LFS pointer says of its file. */
    record Pointer(String oid, long size) {
        static Pointer of(GitRequest request) {
            String[] parts =
                    request.rest().substring("/info/lfs/objects/".length()).split("\\?size=", 2);
            return new Pointer(parts[0], Long.parseLong(parts[1]));
        }
    }

    private final LfsDownloader downloader;

    LfsHandler(ForgeClient forge, MirrorStore mirrors) {
        downloader = new LfsDownloader(forge, mirrors);
    }

    /** Gives each file an address on the gateway. Whether the forge has it shows when that is asked for. */
    void batch(Exchange exchange, RepositoryName name, PolicyDecision granted, GitRecord record)
            throws IOException, Refusal {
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
        var pointers = new ArrayList<Pointer>();
        for (JsonNode wanted : request.path("objects")) {
            pointers.add(new Pointer(
                    wanted.path("oid").asString(""), wanted.path("size").asLong(0)));
            if (!pointers.getLast().oid().matches("[0-9a-f]{64}")) {
                throw Refusal.badRequest("The oid of an LFS file must be a SHA-256.");
            }
        }
        record.enforce(granted);
        downloader.expect(name, pointers, exchange.tether());
        String base = exchange.target().replaceFirst("batch$", "");
        ObjectNode reply = Json.MAPPER.createObjectNode().put("transfer", "basic");
        ArrayNode objects = reply.putArray("objects");
        for (Pointer pointer : pointers) {
            objects.addObject()
                    .put("oid", pointer.oid())
                    .put("size", pointer.size())
                    .put("authenticated", true)
                    .putObject("actions")
                    .putObject("download")
                    .put("href", base + pointer.oid() + "?size=" + pointer.size());
        }
        exchange.respond(200, List.of(HeaderFilter.of("Content-Type", TYPE)), Json.MAPPER.writeValueAsBytes(reply));
        record.succeeded();
    }

    void download(Exchange exchange, RepositoryName name, Pointer pointer) throws IOException, Refusal {
        Path file = downloader.fileOf(name, pointer, exchange.tether());
        Files.copy(
                file,
                exchange.begin(
                        200, List.of(HeaderFilter.of("Content-Type", "application/octet-stream")), Files.size(file)));
        exchange.end();
    }
}
