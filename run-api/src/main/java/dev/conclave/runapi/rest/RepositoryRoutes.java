package dev.conclave.runapi.rest;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.conclave.kit.blobs.BlobStore;
import dev.conclave.kit.service.Platform;
import dev.conclave.kit.text.Json;
import dev.conclave.runapi.access.Caller;
import dev.conclave.runapi.http.JsonResponses;
import dev.conclave.runapi.http.QueryReader;
import dev.conclave.runapi.profiles.Profiles;
import dev.conclave.scheduler.store.OwnerStore;
import jakarta.servlet.http.HttpServletRequest;
import java.io.BufferedInputStream;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Set;
import org.springframework.http.HttpStatus;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ResponseStatusException;
import tools.jackson.databind.node.ObjectNode;

/** Takes local repositories and attachments in, and shows which hosted repositories a run may name. */
@RestController
public final class RepositoryRoutes {
    private static final Set<String> SIGNATURES = Set.of("# v2 git bundle\n", "# v3 git bundle\n");
    private static final int SIGNATURE_BYTES = 16;
    private static final String BUNDLE = "bundle";
    private static final String FILE = "file";
    private static final SizeLimit FILE_LIMIT = new SizeLimit(
            64L << 20, "The file is larger than 64 MiB, the limit of an attachment. Put it into the repository.");

    private record SizeLimit(long bytes, String refusal) {
        void check(long received) {
            if (received > bytes) {
                throw new ResponseStatusException(HttpStatus.CONTENT_TOO_LARGE, refusal);
            }
        }
    }

    private final BlobStore blobs;
    private final Profiles profiles;
    private final OwnerStore owners;
    private final SizeLimit bundleLimit;

    RepositoryRoutes(Platform platform, BlobStore blobs, Profiles profiles, OwnerStore owners) {
        this.blobs = blobs;
        this.profiles = profiles;
        this.owners = owners;
        long bytes = platform.limits().repositoryBytes();
        bundleLimit = new SizeLimit(
                bytes,
                "The bundle is larger than the limit of " + bytes
                        + " bytes (limits.repository_bytes). Send less, or raise the limit.");
    }

    @PostMapping("/api/v1/uploads")
    ResponseEntity<byte[]> upload(HttpServletRequest request, Caller caller) throws IOException {
        // The body is taken first: asked for a parameter, the servlet container would read it as a form.
        var body = new BufferedInputStream(request.getInputStream());
        boolean isBundle = QueryReader.read(request, query -> query.get("kind").oneOf(List.of(BUNDLE, FILE)))
                .orElse(BUNDLE)
                .equals(BUNDLE);
        SizeLimit limit = isBundle ? bundleLimit : FILE_LIMIT;
        limit.check(request.getContentLengthLong());
        if (isBundle) {
            requireBundle(body);
        }
        BlobStore.Blob blob = blobs.put(new Bounded(body, limit));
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

    /** Only its first line is read here. Git opens it, and does so in a sandbox. */
    private static void requireBundle(BufferedInputStream body) throws IOException {
        body.mark(SIGNATURE_BYTES);
        if (!SIGNATURES.contains(new String(body.readNBytes(SIGNATURE_BYTES), UTF_8))) {
            throw new ResponseStatusException(
                    HttpStatus.BAD_REQUEST,
                    "The body is not a git bundle. Make one with: git bundle create FILE HEAD."
                            + " For an attachment, add ?kind=file.");
        }
        body.reset();
    }

    /** For a body that is sent in chunks, whose length is known only at its end. */
    private static final class Bounded extends FilterInputStream {
        private final SizeLimit limit;
        private long bytes;

        Bounded(InputStream in, SizeLimit limit) {
            super(in);
            this.limit = limit;
        }

        @Override
        public int read(byte[] buffer, int offset, int length) throws IOException {
            int count = super.read(buffer, offset, length);
            bytes += Math.max(0, count);
            limit.check(bytes);
            return count;
        }
    }
}
