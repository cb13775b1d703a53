package dev.conclave.audit.http;

import dev.conclave.audit.evidence.BlobUsage;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.List;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;

/** For run-api alone, which forwards no request to them. */
@RestController
@RequestMapping("/internal")
class BlobUsageRoutes {
    /** {@code stored} says whether the trail has the event by which the blobs were given up. */
    record Answer(boolean stored, List<String> unused) {}

    private final BlobUsage usage;

    BlobUsageRoutes(BlobUsage usage) {
        this.usage = usage;
    }

    @PostMapping("/catch-up")
    void catchUp(HttpServletResponse response) throws InterruptedException {
        response.setStatus((usage.catchUp() ? HttpStatus.NO_CONTENT : HttpStatus.SERVICE_UNAVAILABLE).value());
    }

    /** The body names blobs, one on each line. */
    @PostMapping("/unused-blobs/{eventId}")
    void unused(@PathVariable String eventId, HttpServletRequest request, HttpServletResponse response)
            throws IOException {
        List<String> blobs = request.getReader().lines().toList();
        ResponseWriter.json(response, new Answer(usage.isStored(eventId), usage.unused(eventId, blobs)));
    }

    @PostMapping("/unused-blobs/{eventId}/done")
    void done(@PathVariable String eventId, HttpServletResponse response) {
        usage.forget(eventId);
        response.setStatus(HttpStatus.NO_CONTENT.value());
    }
}
