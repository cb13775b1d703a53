package dev.conclave.testing.forge;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Collection;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** LFS downloads. As on GitHub, the files are served from signed addresses that refuse the forge's own credential. */
final class LfsStore {
    private static final String SIGNATURE = "signed-for-one-download";

    private LfsStore() {}

    static Response batch(ForgeRequest request, HostedRepository repository, String url) {
        ObjectNode reply = Response.object();
        ArrayNode objects = reply.putArray("objects");
        for (JsonNode wanted : request.json().path("objects")) {
            String oid = wanted.path("oid").asString();
            ObjectNode object = objects.addObject().put("oid", oid).set("size", wanted.path("size"));
            if (repository.lfsFile(oid).isPresent()) {
                object.putObject("actions")
                        .putObject("download")
                        .put("href", url + "/storage/" + oid)
                        .putObject("header")
                        .put("X-Signature", SIGNATURE);
            } else {
                object.putObject("error").put("code", 404).put("message", "Object does not exist on the server");
            }
        }
        return Response.json(200, reply);
    }

    static Response download(ForgeRequest request, Collection<HostedRepository> repositories) {
        if (!request.header("x-signature").equals(SIGNATURE) || !request.token().isEmpty()) {
            return Response.message(403, "Only the signature is accepted here");
        }
        return repositories.stream()
                .flatMap(repository -> repository.lfsFile(request.path().substring("/storage/".length())).stream())
                .findFirst()
                .map(content -> new Response(200, content.getBytes(UTF_8)))
                .orElseGet(() -> Response.message(404, "Not Found"));
    }
}
