package dev.conclave.runapi.housekeeping;

import dev.conclave.kit.config.RetentionSettings;
import dev.conclave.kit.loop.BackgroundLoop;
import dev.conclave.scheduler.retention.RetentionQueries;
import dev.conclave.scheduler.retention.RunEraser;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Applies the section {@code retention}, and finishes the erasures that could not be completed at once. */
final class Pruner extends BackgroundLoop {
    /**
     * What was removed, or would be.
     *
     * @param workspaces the runs that gave up their snapshots and uploads
     * @param uploads those that no run had used
     */
    record Report(boolean dryRun, long runs, long workspaces, long uploads, long freedBytes, boolean complete) {}

    private static final Logger LOG = LoggerFactory.getLogger(Pruner.class);

    /** No token's id has a colon, and no JWT's lacks a hash sign. */
    private static final String ACTOR = "conclave:retention";

    private final RetentionSettings settings;
    private final RetentionQueries old;
    private final RunEraser eraser;
    private final BlobSweeper sweeper;
    private final Clock clock;
    private boolean othersMayBeStarting = true;

    Pruner(RetentionSettings settings, RetentionQueries old, RunEraser eraser, BlobSweeper sweeper, Clock clock) {
        super("retention", Duration.ofSeconds(20), Duration.ofSeconds(1));
        this.settings = settings;
        this.old = old;
        this.eraser = eraser;
        this.sweeper = sweeper;
        this.clock = clock;
    }

    Report preview() {
        Optional<Instant> workspaces = cutoff(settings.workspaces());
        Optional<Instant> runs = cutoff(settings.runs());
        // The workspace of a run that goes whole is not counted again.
        long withTheirRuns = runs.map(old::countWorkspaces).orElse(0L);
        return new Report(
                true,
                runs.map(old::countRuns).orElse(0L),
                Math.max(0, workspaces.map(old::countWorkspaces).orElse(0L) - withTheirRuns),
                workspaces.map(old::countUploads).orElse(0L),
                0,
                true);
    }

    Report prune(String actor) throws InterruptedException {
        long runs = each(
                cutoff(settings.runs()),
                old::someRuns,
                id -> eraser.erase(id, actor).isPresent());
        Optional<Instant> cutoff = cutoff(settings.workspaces());
        long workspaces = each(cutoff, old::someWorkspaces, id -> eraser.expireWorkspace(id, actor));
        long uploads = cutoff.map(before -> eraser.expireUploads(before, actor)).orElse(0);
        BlobSweeper.Swept swept = sweeper.sweepAll();
        return new Report(false, runs, workspaces, uploads, swept.bytes(), swept.complete());
    }

    @Override
    protected void pass() throws InterruptedException {
        if (othersMayBeStarting) {
            othersMayBeStarting = false;
            return;
        }
        Report report = prune(ACTOR);
        if (report.runs() + report.freedBytes() > 0) {
            LOG.atInfo()
                    .addKeyValue("runs", report.runs())
                    .addKeyValue("freed_bytes", report.freedBytes())
                    .log("Removed what had expired");
        }
    }

    @Override
    protected void warn(Exception cause, int inARow) {
        LOG.atWarn().addKeyValue("cause", cause.toString()).log("Could not apply retention, and will try again");
    }

    private Optional<Instant> cutoff(Optional<Duration> age) {
        return age.map(clock.instant()::minus);
    }

    /** A removal is false if another instance was quicker. */
    private static long each(
            Optional<Instant> cutoff, Function<Instant, List<String>> some, Predicate<String> removal) {
        long removed = 0;
        List<String> ids;
        do {
            ids = cutoff.map(some).orElse(List.of());
            for (String id : ids) {
                removed += removal.test(id) ? 1 : 0;
            }
        } while (!ids.isEmpty());
        return removed;
    }
}
