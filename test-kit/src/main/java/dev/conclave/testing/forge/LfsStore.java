package dev.conclave.testing.forge;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Collection;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * LFS downloads. As on GitLab, an address leads to the forge, which redirects to a signed one on a storage host. That
 * refuses any credential. As on GitHub, a batch may ask for 100 files.
 */
final class LfsStore {
    private static final String TICKET = "Bearer for-one-download";
    private static final String SIGNATURE = "signature=for-one-download";

    private LfsStore() {}

    static Response batch(ForgeRequest request, HostedRepository repository, String url) {
        if (request.json().path("objects").size() > 100) {
            return Response.message(413, "More than 100 objects specified.");
        }
        ObjectNode reply = Response.object();
        ArrayNode objects = reply.putArray("objects");
        for (JsonNode wanted : request.json().path("objects")) {
            String oid = wanted.path("oid").asString();
            ObjectNode object = objects.addObject().put("oid", oid).set("size", wanted.path("size"));
            if (repository.lfsFile(oid).isPresent()) {
                object.putObject("actions")
                        .putObject("download")
                        .put("href", url + "/lfs-objects/" + oid)
                        .putObject("header")
                        .put("Authorization", TICKET);
            } else {
                object.putObject("error").put("code", 404).put("message", "Object does not exist on the server");
            }
        }
        return Response.json(200, reply);
    }

    static Response redirect(ForgeRequest request, String storageUrl) {
        String oid = request.path().substring("/lfs-objects/".length());
        return request.header("authorization").equals(TICKET)
                ? new Response(302, new byte[0]).with("Location", storageUrl + "/storage/" + oid + "?" + SIGNATURE)
                : Response.message(401, "Bad credentials");
    }

    static Response download(ForgeRequest request, Collection<HostedRepository> repositories) {
        if (!request.query().equals(SIGNATURE) || !request.token().isEmpty()) {
            return Response.message(403, "Only the signature is accepted here");
        }
        return repositories.stream()
                .flatMap(repository -> repository.lfsFile(request.path().substring("/storage/".length())).stream())
                .findFirst()
                .map(content -> new Response(200, content.getBytes(UTF_8)))
                .orElseGet(() -> Response.message(404, "Not Found"));
    }
}
