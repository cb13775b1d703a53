package dev.conclave.kit.sandboxes;

import dev.conclave.kit.config.KafkaSettings;
import dev.conclave.kit.kafka.CompactedView;
import dev.conclave.kit.tokens.Tokens;
import dev.conclave.schemas.Assignment;
import dev.conclave.schemas.Grant;
import dev.conclave.schemas.Topics;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Answers what the holder of a token may do. It holds no prompt, file or message, except for the tokens that it is told
 * to {@linkplain #expect expect}.
 */
public final class GrantView implements AutoCloseable {
    private static final Duration CATCH_UP = Duration.ofSeconds(3);

    private final Set<String> expected = ConcurrentHashMap.newKeySet();
    private final CompactedView<Grant> view;
    private final Clock clock;

    public GrantView(KafkaSettings kafka, Clock clock) {
        this.view = CompactedView.open(
                kafka, Topics.GRANTS, (hash, grant) -> expected.contains(hash) ? grant : withoutTexts(grant));
        this.clock = clock;
    }

    /** The grant of a token. Before refusing one, it catches up with the topic. */
    public Optional<Grant> ofToken(String token) {
        String sha256 = Tokens.sha256(token);
        return current(sha256).or(() -> view.catchUp(CATCH_UP) ? current(sha256) : Optional.empty());
    }

    /** The grant as it stands now, without waiting. Empty once it is withdrawn or has lapsed. */
    public Optional<Grant> current(String tokenSha256) {
        return forReports(tokenSha256).filter(grant -> !grant.getReportsOnly());
    }

    /** Like {@link #current}, but also the grant of an attempt that may only hand over its last messages and its patch. */
    public Optional<Grant> forReports(String tokenSha256) {
        return view.get(tokenSha256).filter(this::isInForce);
    }

    /** Like {@link #forReports}, with all that its agent is told. It throws if Kafka is needed for that, and is away. */
    public Optional<Grant> whole(String tokenSha256) {
        return view.whole(tokenSha256, CATCH_UP).filter(this::isInForce);
    }

    /** Says whether the token's worker is connected here, so that its grant is worth holding whole when it comes. */
    public void expect(String tokenSha256, boolean isHere) {
        if (isHere) {
            expected.add(tokenSha256);
        } else {
            expected.remove(tokenSha256);
        }
    }

    /** Whether every withdrawal until a moment ago is known here. It waits a little for that. */
    public boolean areCurrent() {
        return view.isCurrent(CATCH_UP);
    }

    /** Tells of each grant that is written or withdrawn, by the hash of its token. A lapse is not told. */
    public void addListener(CompactedView.Listener<Grant> listener) {
        view.addListener(listener);
    }

    @Override
    public void close() {
        view.close();
    }

    private boolean isInForce(Grant grant) {
        Instant expiry = grant.getExpiresAt();
        return expiry == null || expiry.isAfter(clock.instant());
    }

    private static Grant withoutTexts(Grant grant) {
        Assignment whole = grant.getAssignment();
        Assignment outline = Assignment.newBuilder()
                .setDriver(whole.getDriver())
                .setEnvironment(whole.getEnvironment())
                .setModel(whole.getModel())
                .setMaxTurns(whole.getMaxTurns())
                .setTask("")
                .build();
        return Grant.newBuilder(grant)
                .setAssignment(outline)
                .setMessages(List.of())
                .build();
    }
}
