package dev.conclave.gateway.git.wire;

import dev.conclave.gateway.admission.Route;
import dev.conclave.gateway.git.BranchOwnershipStore;
import dev.conclave.gateway.git.ForgeClient;
import dev.conclave.gateway.git.RepositoryPolicy;
import dev.conclave.gateway.git.mirror.MirrorStore;
import dev.conclave.gateway.git.mirror.Quarantine;
import dev.conclave.gateway.http.Exchange;
import dev.conclave.gateway.http.Refusal;
import dev.conclave.gateway.policy.PolicyDecision;
import dev.conclave.gateway.trail.AuditTrail;
import dev.conclave.kit.text.Json;
import dev.conclave.schemas.Grant;
import java.io.IOException;
import java.util.Locale;
import org.eclipse.jgit.lib.Repository;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Serves {@code http://FORGE/OWNER/NAME.git}, which git asks of its proxy. */
public final class GitRoute implements Route {
    private static final Logger LOG = LoggerFactory.getLogger(GitRoute.class);

    private final ForgeClient forge;
    private final MirrorStore mirrors;
    private final BranchOwnershipStore ledger;
    private final LfsHandler lfs;
    private final AuditTrail trail;

    public GitRoute(ForgeClient forge, MirrorStore mirrors, BranchOwnershipStore ledger, AuditTrail trail) {
        this.forge = forge;
        this.mirrors = mirrors;
        this.ledger = ledger;
        this.trail = trail;
        lfs = new LfsHandler(forge, mirrors);
    }

    public boolean claims(Exchange exchange) {
        return exchange.target()
                        .toLowerCase(Locale.ROOT)
                        .startsWith("http://" + forge.settings().sandboxHost() + "/")
                && GitRequest.parse(exchange.method(), exchange.localTarget()).isPresent();
    }

    @Override
    public void serve(Exchange exchange, Grant grant) throws IOException, Refusal {
        GitRequest request = requestOf(exchange);
        try (GitRecord record = recordOf(request, grant)) {
            try {
                serve(exchange, grant, request, record);
            } catch (Refusal refusal) {
                refuse(exchange, request, record.refused(refusal));
            } catch (IOException e) {
                String fault = exchange.tether().explain(e);
                LOG.atWarn()
                        .addKeyValue("run", grant.getRunId())
                        .addKeyValue("repository", request.repository())
                        .addKeyValue("cause", fault)
                        .log("A git request failed");
                record.failed(fault);
                exchange.closeAfterwards();
                throw new Refusal(500, "api_error", "The gateway could not serve this; the audit trail has the cause.");
            }
        }
    }

    @Override
    public void recordDenial(Exchange exchange, Grant grant, PolicyDecision.Denied denied) throws Refusal {
        recordOf(requestOf(exchange), grant).record(denied);
    }

    private void serve(Exchange exchange, Grant grant, GitRequest request, GitRecord record)
            throws IOException, Refusal {
        PolicyDecision granted = RepositoryPolicy.decide(grant.getPolicy(), request.repository());
        if (granted instanceof PolicyDecision.Denied) {
            record.facts().setCredential(null);
            record.enforce(granted);
        }
        switch (request.kind()) {
            case LIST_FOR_FETCH, LIST_FOR_PUSH -> {
                record.enforce(granted);
                try (Repository mirror = open(exchange, grant, request, record)) {
                    FetchHandler.advertise(exchange, mirror, request.kind() == GitRequest.Kind.LIST_FOR_PUSH);
                }
                record.succeeded();
            }
            case FETCH -> {
                byte[] wishes = FetchHandler.read(exchange);
                record.facts().setOperation(FetchHandler.onlyLists(wishes) ? "list" : "fetch");
                record.enforce(granted);
                try (Repository mirror = open(exchange, grant, request, record)) {
                    FetchHandler.upload(exchange, mirror, wishes, record);
                }
            }
            case PUSH -> {
                if (!mirrors.isCurrent(request.repository(), grant.getRunId())) {
                    // Another push has just found the mirror stale. The fetch needs a decision before the push has one.
                    try (GitRecord listing = recordOf(request, grant)) {
                        listing.facts().setOperation("list");
                        listing.enforce(granted);
                        open(exchange, grant, request, listing).close();
                        listing.succeeded();
                    }
                }
                try (Quarantine quarantine = mirrors.quarantine(request.repository())) {
                    new PushHandler(exchange, grant, request.repository(), quarantine, ledger, record)
                            .receive(forge.settings().maxPushBytes());
                }
            }
            case LFS_BATCH -> lfs.batch(exchange, request.repository(), granted, record);
            case LFS_FILE -> {
                LfsHandler.Pointer pointer = LfsHandler.Pointer.of(request);
                record.facts().setLfsObject(pointer.oid());
                record.enforce(granted);
                open(exchange, grant, request, record).close();
                lfs.download(exchange, request.repository(), pointer);
                record.succeeded();
            }
        }
    }

    private Repository open(Exchange exchange, Grant grant, GitRequest request, GitRecord record)
            throws IOException, Refusal {
        return mirrors.open(request.repository(), grant.getRunId(), exchange.tether(), record::fetchedUpstream);
    }

    /** Git prints a refusal's plain text; git-lfs prints only JSON. */
    private static void refuse(Exchange exchange, GitRequest request, Refusal refusal) throws IOException, Refusal {
        if (!request.operation().startsWith("lfs")) {
            throw refusal;
        }
        exchange.refuse(refusal, LfsHandler.TYPE, Json.MAPPER.createObjectNode().put("message", refusal.reason()));
    }

    private GitRecord recordOf(GitRequest request, Grant grant) {
        return new GitRecord(trail, grant, request, forge.settings().credentialNameFor(request.repository()));
    }

    private static GitRequest requestOf(Exchange exchange) {
        return GitRequest.parse(exchange.method(), exchange.localTarget()).orElseThrow();
    }
}
