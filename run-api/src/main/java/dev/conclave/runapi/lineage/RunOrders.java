package dev.conclave.runapi.lineage;

import dev.conclave.kit.blobs.LargeValues;
import dev.conclave.kit.config.Limits;
import dev.conclave.kit.document.Document;
import dev.conclave.kit.service.Platform;
import dev.conclave.protocol.Status;
import dev.conclave.runapi.access.AccessErrors;
import dev.conclave.runapi.access.Caller;
import dev.conclave.runapi.http.AuditServiceClient;
import dev.conclave.runapi.http.RunLookup;
import dev.conclave.runapi.runfile.RunFile;
import dev.conclave.scheduler.RunService;
import dev.conclave.scheduler.cluster.UnavailableException;
import dev.conclave.scheduler.lineage.FollowUp;
import dev.conclave.scheduler.lineage.ParentRun;
import dev.conclave.scheduler.lineage.Rerun;
import dev.conclave.scheduler.lineage.UnfitParentException;
import dev.conclave.scheduler.store.StoredRun;
import dev.conclave.schemas.EventTypes;
import dev.conclave.schemas.LargeValue;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.springframework.http.HttpStatus;
import org.springframework.web.server.ResponseStatusException;
import tools.jackson.databind.JsonNode;

/**
 * Writes out what a run inherits. A parent's file comes from the audit trail, which has it for every run of every
 * release, and is checked again like any other. A caller may go on only from a run that it may see.
 */
public final class RunOrders {
    private static final int TRIES = 25;
    private static final Duration PAUSE = Duration.ofMillis(200);

    private final Limits limits;
    private final RunLookup known;
    private final RunService runs;
    private final AuditServiceClient audit;
    private final LargeValues largeValues;

    RunOrders(Platform platform, RunLookup known, RunService runs, AuditServiceClient audit, LargeValues largeValues) {
        this.limits = platform.limits();
        this.known = known;
        this.runs = runs;
        this.audit = audit;
        this.largeValues = largeValues;
    }

    /** A file with no {@code from} stays as it is. */
    public RunOrder of(RunFile file, Caller caller) {
        if (!file.document().has("from")) {
            return new RunOrder(file, plan -> plan);
        }
        FollowUpFile.Origin origin = FollowUpFile.originOf(file);
        ParentRun parent = parent(origin.run(), caller);
        FollowUp followUp = FollowUp.of(parent, origin.agent());
        Document whole = FollowUpFile.merge(file.document(), fileOf(parent), followUp, origin.agent() != null);
        return new RunOrder(RunFile.inheriting(whole, parent.hasRepository(), limits), followUp::complete);
    }

    /** The changes are keys of a run file that replace the parent's. */
    public RunOrder retry(String runId, List<String> agents, Document changes, Caller caller) {
        Rerun retry = Rerun.retry(parent(runId, caller), agents);
        return order(retry, changes.over(fileOf(retry.parent())));
    }

    /** The changes are keys of {@code synthesis} that replace the parent's. No model chooses among the patches. */
    public RunOrder recheck(String runId, Document changes, Caller caller) {
        Rerun recheck = Rerun.recheck(parent(runId, caller));
        Document file = fileOf(recheck.parent());
        Document synthesis = changes.over(file.part("synthesis").without("model", "agent", "weights"))
                .with("strategy", "verified");
        return order(recheck, file.with("synthesis", synthesis));
    }

    private RunOrder order(Rerun rerun, Document whole) {
        return new RunOrder(RunFile.inheriting(whole, rerun.parent().hasRepository(), limits), rerun::complete);
    }

    private ParentRun parent(String id, Caller caller) {
        StoredRun run = find(id, caller);
        if (run.state().finishedAt().isEmpty()) {
            throw new UnfitParentException(
                    UnfitParentException.Reason.WRONG_STATE,
                    "The run '%1$s' is still going. Wait for it with 'conclave wait %1$s', or steer it with 'conclave tell'."
                            .formatted(id));
        }
        if (run.state().status().equals(Status.REJECTED)) {
            throw new UnfitParentException(
                    UnfitParentException.Reason.WRONG_STATE,
                    "The run '" + id + "' was rejected, and never began. Send its file again.");
        }
        ParentRun parent = runs.asParent(run);
        parent.requireUnexpired();
        return parent;
    }

    /** A request over Kafka and a batch have no reply to give a status to, so they get the same fault as for any parent. */
    private StoredRun find(String id, Caller caller) {
        try {
            if (!caller.seesRunsOf(known.ownerOf(id))) {
                throw AccessErrors.noSuchRun(id);
            }
            return known.get(id);
        } catch (ResponseStatusException e) {
            throw new UnfitParentException(
                    e.getStatusCode().isSameCodeAs(HttpStatus.GONE)
                            ? UnfitParentException.Reason.EXPIRED
                            : UnfitParentException.Reason.UNKNOWN,
                    String.valueOf(e.getReason()));
        }
    }

    private Document fileOf(ParentRun parent) {
        JsonNode file = accepted(parent.id()).path("run_file");
        String text = file.isObject()
                ? largeValues.whole(new LargeValue("", file.path("sha256").asString(), 0L))
                : file.asString();
        return Document.parse(text, "run file", limits.requestDepth())
                .without("id")
                .with("profile", parent.plan().access().profile())
                .withoutLines();
    }

    /** The trail may be a moment behind a run that has just ended. */
    private JsonNode accepted(String id) {
        try {
            for (int tries = 0; tries < TRIES; tries++) {
                Optional<JsonNode> row = audit.firstEvent(id, EventTypes.RUN_ACCEPTED);
                if (row.isPresent()) {
                    return row.get().path("run_accepted");
                }
                Thread.sleep(PAUSE);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new UnavailableException("The server is stopping. Try again once it is back.");
        }
        throw new UnfitParentException(
                UnfitParentException.Reason.EXPIRED,
                "The audit trail does not have the file of the run '" + id
                        + "'. It has expired (audit.retention_days), or the trail is far behind.");
    }
}
