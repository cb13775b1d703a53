package dev.conclave.runapi.housekeeping;

import dev.conclave.kit.blobs.PlainJson;
import dev.conclave.kit.config.RetentionSettings;
import dev.conclave.kit.document.Document;
import dev.conclave.kit.document.TextDecoder;
import dev.conclave.kit.document.Value;
import dev.conclave.kit.text.Json;
import dev.conclave.runapi.access.Caller;
import dev.conclave.runapi.http.EmptyQuery;
import dev.conclave.runapi.http.JsonResponses;
import dev.conclave.runapi.http.QueryReader;
import dev.conclave.runapi.http.RunLookup;
import dev.conclave.scheduler.cluster.UnavailableException;
import dev.conclave.scheduler.retention.BlobRelease;
import dev.conclave.scheduler.retention.RunEraser;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.function.Function;
import org.springframework.http.HttpStatus;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ResponseStatusException;

/** Deleting a run, pruning, and the use of the disk. */
@RestController
@RequestMapping("/api/v1")
final class HousekeepingRoutes {
    /** Until it is {@code complete}, the trail or the blob store still has some of the run. */
    record Deletion(String id, String deletedBy, String deletedAt, boolean complete) {}

    private final RunLookup known;
    private final RetentionSettings settings;
    private final RunEraser eraser;
    private final BlobSweeper sweeper;
    private final Pruner pruner;
    private final StorageUsage disk;

    HousekeepingRoutes(
            RunLookup known,
            RetentionSettings settings,
            RunEraser eraser,
            BlobSweeper sweeper,
            Pruner pruner,
            StorageUsage disk) {
        this.known = known;
        this.settings = settings;
        this.eraser = eraser;
        this.sweeper = sweeper;
        this.pruner = pruner;
        this.disk = disk;
    }

    @DeleteMapping("/runs/{id}")
    ResponseEntity<byte[]> delete(@PathVariable String id, Caller caller, HttpServletRequest request)
            throws InterruptedException {
        EmptyQuery.require(request);
        if (caller.isConfined() && !settings.runnersMayDelete()) {
            throw new ResponseStatusException(
                    HttpStatus.FORBIDDEN,
                    "A runner may delete its runs only where retention.runners_may_delete is set. Ask an admin.");
        }
        var _ = known.get(id);
        BlobRelease release = eraser.erase(id, caller.id()).orElseThrow(() -> {
            String status = known.get(id).state().status();
            return new ResponseStatusException(
                    HttpStatus.CONFLICT,
                    "The run is " + status + ". Cancel it, or wait for its end, and then delete it.");
        });
        return reply(new Deletion(id, caller.id(), PlainJson.time(release.releasedAt()), complete(release)));
    }

    @PostMapping("/admin/prune")
    ResponseEntity<byte[]> prune(Caller caller, HttpServletRequest request) throws IOException, InterruptedException {
        // The body is read first, or the server would take one with a form's content type for parameters.
        String body = TextDecoder.decode(request.getInputStream().readNBytes(4096), "body");
        Function<Value, Boolean> dryRun = root -> root.get("dry_run").flag(false);
        boolean inBody = Document.parse(body, "body", 2).read(dryRun);
        boolean inQuery = QueryReader.read(request, dryRun);
        return reply(inBody || inQuery ? pruner.preview() : pruner.prune(caller.id()));
    }

    @GetMapping("/admin/disk")
    ResponseEntity<byte[]> disk() throws IOException {
        return reply(disk.measure());
    }

    /** The run is gone whatever happens here, and {@link Pruner} does what is left. */
    private boolean complete(BlobRelease release) throws InterruptedException {
        try {
            return sweeper.sweep(List.of(release)).complete();
        } catch (UnavailableException | UncheckedIOException _) {
            return false;
        }
    }

    private static ResponseEntity<byte[]> reply(Object body) {
        return JsonResponses.ok(Json.MAPPER.valueToTree(body));
    }
}
