package dev.conclave.runapi.rest;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.conclave.kit.blobs.BlobStore;
import dev.conclave.kit.service.Platform;
import dev.conclave.kit.text.Json;
import dev.conclave.runapi.access.Caller;
import dev.conclave.runapi.http.JsonResponses;
import dev.conclave.runapi.profiles.Profiles;
import dev.conclave.scheduler.store.OwnerStore;
import jakarta.servlet.http.HttpServletRequest;
import java.io.BufferedInputStream;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Set;
import org.springframework.http.HttpStatus;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ResponseStatusException;
import tools.jackson.databind.node.ObjectNode;

/** Takes local repositories in, and shows which hosted ones a run may name. */
@RestController
public final class RepositoryRoutes {
    private static final Set<String> SIGNATURES = Set.of("# v2 git bundle\n", "# v3 git bundle\n");
    private static final int SIGNATURE_BYTES = 16;

    private final BlobStore blobs;
    private final Profiles profiles;
    private final OwnerStore owners;
    private final long limit;

    RepositoryRoutes(Platform platform, BlobStore blobs, Profiles profiles, OwnerStore owners) {
        this.blobs = blobs;
        this.profiles = profiles;
        this.owners = owners;
        limit = platform.limits().repositoryBytes();
    }

    /** Only its first line is read here. Git opens it, and does so in a sandbox. */
    @PostMapping("/api/v1/uploads")
    ResponseEntity<byte[]> upload(HttpServletRequest request, Caller caller) throws IOException {
        requireWithinLimit(request.getContentLengthLong());
        var body = new BufferedInputStream(request.getInputStream());
        body.mark(SIGNATURE_BYTES);
        if (!SIGNATURES.contains(new String(body.readNBytes(SIGNATURE_BYTES), UTF_8))) {
            throw new ResponseStatusException(
                    HttpStatus.BAD_REQUEST, "The body is not a git bundle. Make one with: git bundle create FILE HEAD");
        }
        body.reset();
        BlobStore.Blob blob = blobs.put(new Bounded(body));
        owners.addUpload(caller.id(), blob.sha256());
        return JsonResponses.json(
                ResponseEntity.status(HttpStatus.CREATED),
                Json.MAPPER.createObjectNode().put("sha256", blob.sha256()).put("bytes", blob.bytes()));
    }

    @GetMapping("/api/v1/config/repos")
    ResponseEntity<byte[]> repositories(Caller caller) {
        ObjectNode reply = Json.MAPPER.createObjectNode();
        ObjectNode byName = reply.putObject("profiles");
        profiles.byName()
                .forEach((name, profile) -> byName.set(
                        name,
                        Json.MAPPER
                                .<ObjectNode>valueToTree(profile.git())
                                .put("any_repository", profile.anyRepository())));
        ConfigRoutes.narrow(reply, caller);
        return JsonResponses.ok(reply);
    }

    private void requireWithinLimit(long bytes) {
        if (bytes > limit) {
            throw new ResponseStatusException(
                    HttpStatus.CONTENT_TOO_LARGE,
                    "The bundle is larger than the limit of " + limit
                            + " bytes (limits.repository_bytes). Send less, or raise the limit.");
        }
    }

    /** For a body that is sent in chunks, whose length is known only at its end. */
    private final class Bounded extends FilterInputStream {
        private long bytes;

        Bounded(InputStream in) {
            super(in);
        }

        @Override
        public int read(byte[] buffer, int offset, int length) throws IOException {
            int count = super.read(buffer, offset, length);
            bytes += Math.max(0, count);
            requireWithinLimit(bytes);
            return count;
        }
    }
}
