package dev.conclave.runapi.rest;

import dev.conclave.kit.blobs.BlobStore;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.io.InputStream;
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

    ArtifactRoutes(BlobStore blobs) {
        this.blobs = blobs;
    }

    @GetMapping("/api/v1/artifacts/{sha256}")
    void get(@PathVariable String sha256, HttpServletResponse response) throws IOException {
        BlobStore.Blob blob = blobs.find(sha256)
                .orElseThrow(() ->
                        new ResponseStatusException(HttpStatus.NOT_FOUND, "There is no artifact with that SHA-256."));
        try (InputStream content = blobs.open(blob.sha256())) {
            response.setContentType(MediaType.APPLICATION_OCTET_STREAM_VALUE);
            response.setContentLengthLong(blob.bytes());
            response.setHeader(HttpHeaders.CONTENT_DISPOSITION, "attachment; filename=\"" + blob.sha256() + "\"");
            content.transferTo(response.getOutputStream());
        }
    }
}
