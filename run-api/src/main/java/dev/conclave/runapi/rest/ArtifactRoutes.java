package dev.conclave.runapi.rest;

import dev.conclave.kit.blobs.BlobReferences;
import dev.conclave.kit.blobs.BlobStore;
import dev.conclave.runapi.access.Caller;
import dev.conclave.runapi.http.AuditServiceClient;
import dev.conclave.scheduler.retention.BlobReleaseStore;
import dev.conclave.scheduler.store.OwnerStore;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.io.InputStream;
import java.util.Optional;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ResponseStatusException;

/** Serves blobs. Agents wrote them, so a browser is never allowed to show one as a page. */
@RestController
final class ArtifactRoutes {
    private final BlobStore blobs;
    private final OwnerStore owners;
    private final BlobReleaseStore releases;
    private final AuditServiceClient audit;

    ArtifactRoutes(BlobStore blobs, OwnerStore owners, BlobReleaseStore releases, AuditServiceClient audit) {
        this.blobs = blobs;
        this.owners = owners;
        this.releases = releases;
        this.audit = audit;
    }

    @GetMapping("/api/v1/artifacts/{sha256}")
    void get(@PathVariable String sha256, Caller caller, HttpServletResponse response)
            throws IOException, InterruptedException {
        boolean allowed = BlobReferences.NAME.matcher(sha256).matches() && mayRead(caller, sha256);
        Optional<BlobStore.Blob> found = allowed ? blobs.find(sha256) : Optional.empty();
        if (allowed && found.isEmpty() && releases.hasExpired(sha256)) {
            throw new ResponseStatusException(
                    HttpStatus.GONE,
                    "This snapshot or upload has expired, as retention.workspaces_days asks. The run's answers, patches"
                            + " and trail are still there.");
        }
        BlobStore.Blob blob = found.orElseThrow(
                () -> new ResponseStatusException(HttpStatus.NOT_FOUND, "There is no artifact with that SHA-256."));
        try (InputStream content = blobs.open(blob.sha256())) {
            response.setContentType(MediaType.APPLICATION_OCTET_STREAM_VALUE);
            response.setContentLengthLong(blob.bytes());
            response.setHeader(HttpHeaders.CONTENT_DISPOSITION, "attachment; filename=\"" + blob.sha256() + "\"");
            content.transferTo(response.getOutputStream());
        }
    }

    /** A runner learns a blob's name from a run object or from an audit row, and either may be ahead of the other. */
    private boolean mayRead(Caller caller, String sha256) throws InterruptedException {
        return !caller.isConfined() || owners.ownsBlob(caller.id(), sha256) || audit.hasBlob(caller.id(), sha256);
    }
}
