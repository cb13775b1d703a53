package dev.conclave.runapi.intake;

import dev.conclave.runapi.access.Caller;
import dev.conclave.runapi.access.Token;
import dev.conclave.runapi.runfile.RunFile;
import dev.conclave.scheduler.RunService;
import dev.conclave.scheduler.store.RunSubmission;

/**
 * Who asks for a run.
 *
 * @param startedBy how the run records that
 * @param owner whose run it will be, and whose profiles and uploads it may use
 */
public record Submitter(String startedBy, Caller owner) {
    public static Submitter of(Caller caller) {
        return new Submitter(caller.id(), caller);
    }

    static Submitter overKafka(Caller owner) {
        return new Submitter(Token.KAFKA, owner);
    }

    RunService.Request request(String id, String contentSha256) {
        return new RunService.Request(id, contentSha256, startedBy, owner.id());
    }

    /** An owner who has only one profile need not name it. */
    RunFile withOwnProfile(RunFile file) {
        return owner.isConfined() && owner.profiles().size() == 1
                ? file.withDefaultProfile(owner.profiles().getFirst())
                : file;
    }

    boolean usesKafka() {
        return startedBy.equals(Token.KAFKA);
    }

    /** Whether the run can be this same request, sent before. Kafka may repeat one after its token has changed. */
    boolean couldHaveSent(RunSubmission run) {
        return run.owner().equals(owner.id()) || run.startedBy().equals(startedBy);
    }
}
