package dev.conclave.gateway.git.wire;

import static java.util.Objects.requireNonNull;

import dev.conclave.gateway.git.BranchOwnershipStore;
import dev.conclave.gateway.git.RepositoryName;
import dev.conclave.gateway.git.mirror.Quarantine;
import dev.conclave.gateway.http.Exchange;
import dev.conclave.gateway.http.Refusal;
import dev.conclave.gateway.policy.PolicyDecision;
import dev.conclave.kit.text.Texts;
import dev.conclave.protocol.Decision;
import dev.conclave.protocol.Sentences;
import dev.conclave.schemas.GitRef;
import dev.conclave.schemas.Grant;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import org.eclipse.jgit.errors.TooLargeObjectInPackException;
import org.eclipse.jgit.errors.TooLargePackException;
import org.eclipse.jgit.errors.UnpackException;
import org.eclipse.jgit.lib.Constants;
import org.eclipse.jgit.lib.ObjectId;
import org.eclipse.jgit.transport.ReceiveCommand;
import org.eclipse.jgit.transport.ReceivePack;
import org.eclipse.jgit.transport.UnpackErrorHandler;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One push: received into quarantine, decided, recorded, sent to the forge, and only then reported as done. */
final class PushHandler {
    private static final Logger LOG = LoggerFactory.getLogger(PushHandler.class);

    /** Some hundreds of refs, which one event can hold. */
    private static final int MAX_COMMAND_BYTES = 64 * 1024;

    private final Exchange exchange;
    private final Grant grant;
    private final RepositoryName name;
    private final Quarantine quarantine;
    private final BranchOwnershipStore ledger;
    private final GitRecord record;
    private final ReceivePack receive;
    private String packFault = "The pack is not valid.";

    PushHandler(
            Exchange exchange,
            Grant grant,
            RepositoryName name,
            Quarantine quarantine,
            BranchOwnershipStore ledger,
            GitRecord record) {
        this.exchange = exchange;
        this.grant = grant;
        this.name = name;
        this.quarantine = quarantine;
        this.ledger = ledger;
        this.record = record;
        receive = new ReceivePack(quarantine.repository());
    }

    /** The probe that git sends before a large push has no refs, and leaves no event. */
    void receive(long maxBytes) throws IOException, Refusal {
        receive.setBiDirectionalPipe(false);
        receive.setCheckReceivedObjects(true);
        receive.setMaxCommandBytes(MAX_COMMAND_BYTES);
        receive.setMaxPackSizeLimit(maxBytes);
        receive.setMaxObjectSizeLimit(maxBytes);
        receive.setPreReceiveHook((_, _) -> settle());
        UnpackErrorHandler reporter = receive.getUnpackErrorHandler();
        receive.setUnpackErrorHandler(cause -> {
            refusePack(cause, maxBytes);
            reporter.handleUnpackException(cause);
        });
        var report = new ByteArrayOutputStream();
        try {
            receive.receive(GitRequest.bodyOf(exchange), report, null);
        } catch (UnpackException reported) {
            record.failed(packFault);
        }
        // Git reads no reply until it has sent everything.
        exchange.body().transferTo(OutputStream.nullOutputStream());
        exchange.respond(200, FetchHandler.typed("git-receive-pack-result"), report.toByteArray());
    }

    private void refusePack(Throwable cause, long maxBytes) {
        packFault = cause instanceof TooLargePackException || cause instanceof TooLargeObjectInPackException
                ? "A push, and each file in it, may have " + maxBytes + " bytes (git.max_push_bytes)."
                : oneLine("The pack is not valid: " + cause.getMessage());
        receive.sendError(packFault);
        record.facts()
                .setRefs(commands().stream()
                        .map(command -> describe(command, Decision.DENIED, "the pack was refused"))
                        .toList());
    }

    /** Gives every command its result, which leaves JGit none to carry out by itself. */
    private void settle() {
        Map<String, String> faults;
        try {
            faults = decide();
            if (faults.isEmpty()) {
                faults = forward();
            }
        } catch (Refusal refusal) {
            faults = forAll(refusal.reason());
        } catch (IOException e) {
            LOG.atWarn()
                    .addKeyValue("run", grant.getRunId())
                    .addKeyValue("repository", name)
                    .setCause(e)
                    .log("A push failed");
            faults = forAll("the gateway failed; the server's log has the cause");
        }
        var outcomes = new ArrayList<GitRef>();
        for (ReceiveCommand command : commands()) {
            String fault = faults.get(command.getRefName());
            if (fault == null) {
                command.setResult(ReceiveCommand.Result.OK);
            } else {
                command.setResult(ReceiveCommand.Result.REJECTED_OTHER_REASON, oneLine(fault));
            }
            outcomes.add(describe(command, Decision.ALLOWED, fault == null ? "accepted" : oneLine(fault)));
        }
        record.facts().setRefs(outcomes);
        faults.values().stream().findFirst().ifPresentOrElse(record::endedWith, record::succeeded);
    }

    /** Records the decision, and returns the reason for each ref if it is a denial. */
    private Map<String, String> decide() throws IOException, Refusal {
        var policy = new PushPolicy(
                requireNonNull(grant.getPolicy().getGit()),
                grant.getRunId(),
                grant.getAgent(),
                requireNonNull(quarantine.repository().getFullBranch()));
        List<PolicyDecision> own =
                commands().stream().map(command -> decide(policy, command)).toList();
        List<PolicyDecision> verdicts = PushPolicy.together(own);
        var refs = new ArrayList<GitRef>();
        var faults = new HashMap<String, String>();
        for (int i = 0; i < verdicts.size(); i++) {
            PolicyDecision verdict = verdicts.get(i);
            refs.add(describe(commands().get(i), verdict.decision(), verdict.reason()));
            if (verdict instanceof PolicyDecision.Denied) {
                faults.put(commands().get(i).getRefName(), verdict.reason());
            }
        }
        record.facts().setRefs(refs);
        record.record(own.stream()
                .filter(PolicyDecision.Denied.class::isInstance)
                .findFirst()
                .orElse(own.getFirst()));
        return faults;
    }

    /** By now JGit has compared the command with the mirror, and worked out from ancestry whether it is forced. */
    private PolicyDecision decide(PushPolicy policy, ReceiveCommand command) {
        if (command.getResult() != ReceiveCommand.Result.NOT_ATTEMPTED) {
            return new PolicyDecision.Denied(
                    "invalid",
                    Objects.toString(command.getMessage(), command.getResult().name()) + Sentences.FETCH_FIRST
                            + "and push again");
        }
        if (commands().stream()
                        .filter(other -> other.getRefName().equals(command.getRefName()))
                        .count()
                > 1) {
            return new PolicyDecision.Denied("invalid", "a push may name a ref only once");
        }
        PushPolicy.Kind kind = switch (command.getType()) {
            case CREATE -> PushPolicy.Kind.CREATE;
            case UPDATE -> PushPolicy.Kind.ADVANCE;
            case UPDATE_NONFASTFORWARD -> PushPolicy.Kind.REWRITE;
            case DELETE -> PushPolicy.Kind.DELETE;
        };
        return policy.decide(
                new PushPolicy.Change(command.getRefName(), kind, ledger.ownerOf(name, command.getRefName())));
    }

    private Map<String, String> forward() throws IOException, Refusal {
        boolean founding = quarantine
                .repository()
                .getRefDatabase()
                .getRefsByPrefix(Constants.R_HEADS)
                .isEmpty();
        var pusher = new BranchOwnershipStore.Owner(grant.getRunId(), grant.getAgent(), founding);
        var sent = new HashSet<String>();
        Quarantine.Answer answer;
        try {
            answer = quarantine.forward(commands(), exchange.tether(), command -> {
                boolean creates = command.getType() == ReceiveCommand.Type.CREATE;
                ledger.pushSent(name, command.getRefName(), pusher, creates ? nameOf(command.getNewId()) : null);
                sent.add(command.getRefName());
            });
        } catch (IOException | Refusal e) {
            if (!sent.isEmpty()) {
                // The forge may have carried it out, which the next fetch will show.
                ledger.setFetchedFor(grant.getRunId(), name, false);
            }
            throw e;
        }
        answer.messages().lines().limit(100).forEach(receive::sendMessage);
        keep(answer, pusher);
        sent.forEach(ref -> ledger.pushAnswered(name, ref, pusher));
        return answer.faults();
    }

    /** Brings the ledger and the mirror into line with what the forge did. */
    private void keep(Quarantine.Answer answer, BranchOwnershipStore.Owner pusher) {
        List<ReceiveCommand> accepted = commands().stream()
                .filter(command -> !answer.faults().containsKey(command.getRefName()))
                .toList();
        for (ReceiveCommand command : accepted) {
            if (command.getType() == ReceiveCommand.Type.CREATE) {
                ledger.branchCreated(name, command.getRefName(), pusher);
            } else if (command.getType() == ReceiveCommand.Type.DELETE) {
                ledger.branchDeleted(name, command.getRefName());
            }
        }
        if (answer.stale() || (!accepted.isEmpty() && !admitted(accepted))) {
            ledger.setFetchedFor(grant.getRunId(), name, false);
        }
    }

    /** The forge has the push whatever happens here, and another fetch mends the mirror. */
    private boolean admitted(List<ReceiveCommand> accepted) {
        try {
            quarantine.admit(accepted);
            return true;
        } catch (IOException e) {
            LOG.atWarn()
                    .addKeyValue("repository", name)
                    .addKeyValue("cause", e.toString())
                    .log("A push did not reach the mirror");
            return false;
        }
    }

    private List<ReceiveCommand> commands() {
        return receive.getAllCommands();
    }

    private Map<String, String> forAll(String fault) {
        return commands().stream().collect(Collectors.toMap(ReceiveCommand::getRefName, _ -> fault, (one, _) -> one));
    }

    private static GitRef describe(ReceiveCommand command, String decision, String reason) {
        return GitRef.newBuilder()
                .setName(Texts.clean(command.getRefName()))
                .setOldCommit(nameOf(command.getOldId()))
                .setNewCommit(nameOf(command.getNewId()))
                .setForced(command.getType() == ReceiveCommand.Type.UPDATE_NONFASTFORWARD)
                .setDecision(decision)
                .setReason(oneLine(reason))
                .build();
    }

    private static @Nullable String nameOf(ObjectId id) {
        return id.equals(ObjectId.zeroId()) ? null : id.name();
    }

    private static String oneLine(String text) {
        return Texts.shorten(text.replaceAll("\\p{Cntrl}+", " "), 600);
    }
}
