package dev.conclave.scheduler.state;

import dev.conclave.protocol.FailureKind;
import dev.conclave.protocol.Status;
import dev.conclave.schemas.AgentFinished;
import dev.conclave.schemas.Failure;

/** How agents end. */
final class OutcomeTransitions {

    private OutcomeTransitions() {}

    static AgentFinished of(String status) {
        return AgentFinished.newBuilder().setStatus(status).build();
    }

    static AgentFinished failed(String kind, String message) {
        return AgentFinished.newBuilder()
                .setStatus(Status.FAILED)
                .setFailure(
                        Failure.newBuilder().setKind(kind).setMessage(message).build())
                .build();
    }

    static AgentFinished lostWith(String node) {
        return failed(FailureKind.LOST.word(), "The sandbox manager on node " + node + " fell silent.");
    }

    static AgentFinished revoked() {
        return failed(Status.REVOKED, "The agent's access was revoked.");
    }

    static boolean isLost(AgentFinished outcome) {
        Failure failure = outcome.getFailure();
        return failure != null && failure.getKind().equals(FailureKind.LOST.word());
    }

    /**
     * The outcome of an attempt that was told to stop. Whatever the agent made of being cut off, the reason for the stop
     * is what the user needs. Only a cancel lets an answer stand that was already on its way.
     */
    static AgentFinished stopped(String reason, AgentFinished reported) {
        if (reason.equals(Status.CANCELLED) && reported.getStatus().equals(Status.SUCCEEDED)) {
            return reported;
        }
        AgentFinished outcome = switch (reason) {
            case Status.BUDGET ->
                failed(
                        Status.BUDGET,
                        "The run's budget cannot pay for the agent to go on. Raise max_cost_usd to go further,"
                                + " or see with 'conclave budgets' whether its team's is spent.");
            case Status.REVOKED -> revoked();
            default -> of(Status.CANCELLED);
        };
        outcome.setArtifacts(reported.getArtifacts());
        outcome.setChanges(reported.getChanges());
        return outcome;
    }
}
