package dev.conclave.cli.display;

import dev.conclave.client.Approval;
import java.time.Duration;
import java.time.Instant;
import java.util.List;

/** The hosts that agents wait for, one line each. */
public final class ApprovalList {
    private ApprovalList() {}

    public static List<String> lines(List<Approval> waiting, Instant now, Style style) {
        return Listing.of(
                List.of("RUN", "HOST", "AGENT", "DENIED IN"),
                waiting.stream()
                        .map(question -> List.of(
                                question.runId(),
                                question.entry(),
                                question.agent(),
                                Math.max(
                                                0,
                                                Duration.between(now, question.expiresAt())
                                                        .toSeconds()) + "s")),
                style);
    }
}
