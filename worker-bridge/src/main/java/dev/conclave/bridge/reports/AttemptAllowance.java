package dev.conclave.bridge.reports;

import dev.conclave.kit.config.Limits;
import dev.conclave.protocol.JobKind;
import dev.conclave.schemas.Assignment;
import dev.conclave.schemas.Checkout;

/**
 * What one attempt may send. The worker is told, and keeps to it; the bridge refuses one that does not.
 *
 * @param textBytes the size of one text in a message or a verdict
 * @param messages how many messages; bytes alone would admit a hundred million empty lines
 * @param messageBytes the size of all messages as they are sent, which repeat parts of what the agent printed
 */
public record AttemptAllowance(
        int lineBytes,
        long outputBytes,
        long artifactBytes,
        int artifacts,
        int textBytes,
        long messages,
        long messageBytes) {
    private static final int MIB = 1 << 20;

    /** A snapshot holds the history, the files and what setup adds. */
    private static final int SNAPSHOT_REPOSITORIES = 4;

    static AttemptAllowance of(Limits limits, Assignment assignment) {
        Checkout checkout = assignment.getCheckout();
        boolean prepares = checkout != null && JobKind.PREPARE.equals(checkout.getJob());
        return new AttemptAllowance(
                limits.outputLineBytes(),
                limits.outputBytes(),
                prepares ? SNAPSHOT_REPOSITORIES * limits.repositoryBytes() : limits.artifactBytes(),
                256,
                Math.max(limits.outputLineBytes(), 32 * MIB),
                Math.max(limits.outputBytes() / 256, 100_000),
                4 * limits.outputBytes() + MIB);
    }
}
