package dev.conclave.runapi.housekeeping;

import dev.conclave.kit.blobs.BlobStore;
import dev.conclave.kit.text.Json;
import dev.conclave.runapi.http.AuditServiceClient;
import dev.conclave.scheduler.cluster.UnavailableException;
import dev.conclave.scheduler.retention.BlobRelease;
import dev.conclave.scheduler.retention.BlobReleaseStore;
import java.io.IOException;
import java.io.InputStream;
import java.net.http.HttpResponse;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import org.springframework.http.HttpStatusCode;
import org.springframework.web.server.ResponseStatusException;
import tools.jackson.databind.JsonNode;

/**
 * Deletes the blobs of a release that neither the trail nor another run uses. Equal content is one blob, so the audit
 * service must first have read all events so far, and a blob that someone has just stored again waits a little.
 */
final class BlobSweeper {
    /** {@code complete} is false if some work is left for the background. */
    record Swept(long bytes, boolean complete) {
        static final Swept NOTHING = new Swept(0, true);

        Swept plus(Swept other) {
            return new Swept(bytes + other.bytes, complete && other.complete);
        }
    }

    /** Ample for the way from storing a blob to the run or the event that refers to it. */
    private static final Duration GRACE = Duration.ofMinutes(1);

    /** The first may come before the outbox has sent the event. */
    private static final int TRIES = 3;

    private static final int PAGE = 500;

    private final BlobReleaseStore releases;
    private final AuditServiceClient audit;
    private final BlobStore blobs;
    private final Clock clock;

    BlobSweeper(BlobReleaseStore releases, AuditServiceClient audit, BlobStore blobs, Clock clock) {
        this.releases = releases;
        this.audit = audit;
        this.blobs = blobs;
        this.clock = clock;
    }

    Swept sweepAll() throws InterruptedException {
        Swept total = Swept.NOTHING;
        for (List<BlobRelease> page = releases.after("", PAGE);
                !page.isEmpty();
                page = releases.after(page.getLast().id(), PAGE)) {
            total = total.plus(sweep(page));
        }
        return total;
    }

    /** Throws {@link UnavailableException} if the audit service is away or far behind. */
    Swept sweep(List<BlobRelease> given) throws InterruptedException {
        Swept total = Swept.NOTHING;
        List<BlobRelease> left = given;
        for (int tries = 0; tries < TRIES && !left.isEmpty(); tries++) {
            var _ = ask("/internal/catch-up", "");
            var unheard = new ArrayList<BlobRelease>();
            for (BlobRelease release : left) {
                JsonNode answer = ask(pathOf(release), String.join("\n", release.blobs()));
                if (release.eventType() == null || answer.path("stored").asBoolean()) {
                    total = total.plus(delete(release, answer.path("unused")));
                } else {
                    unheard.add(release);
                }
            }
            left = unheard;
        }
        // Their events may have been lost with a broker.
        left.stream()
                .filter(release -> release.releasedAt().plus(GRACE).isBefore(clock.instant()))
                .forEach(releases::announce);
        return total.plus(new Swept(0, left.isEmpty()));
    }

    private Swept delete(BlobRelease release, JsonNode unusedInTrail) throws InterruptedException {
        Instant settled =
                Collections.max(List.of(release.lastUse(), clock.instant().minus(GRACE)));
        Swept total = Swept.NOTHING;
        for (String sha256 : releases.unusedAmong(
                unusedInTrail.valueStream().map(JsonNode::asString).toList())) {
            Optional<BlobStore.Blob> blob = blobs.find(sha256);
            if (blob.isPresent()) {
                boolean gone = blobs.deleteIfStoredBefore(sha256, settled);
                total = total.plus(new Swept(gone ? blob.get().bytes() : 0, gone));
            }
        }
        if (total.complete()) {
            var _ = ask(pathOf(release) + "/done", "");
            releases.remove(release);
        }
        return total;
    }

    private JsonNode ask(String path, String text) throws InterruptedException {
        try {
            HttpResponse<InputStream> answer = audit.post(path, text);
            try (InputStream body = answer.body()) {
                if (HttpStatusCode.valueOf(answer.statusCode()).is2xxSuccessful()) {
                    return Json.MAPPER.readTree(body.readAllBytes());
                }
            }
            throw new UnavailableException("The audit service is behind, or answered " + answer.statusCode() + ".");
        } catch (IOException | ResponseStatusException _) {
            throw new UnavailableException("The audit service does not answer.");
        }
    }

    private static String pathOf(BlobRelease release) {
        return "/internal/unused-blobs/" + release.id();
    }
}
