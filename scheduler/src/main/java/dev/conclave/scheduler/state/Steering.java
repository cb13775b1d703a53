package dev.conclave.scheduler.state;

import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What people have changed for an agent's latest attempt while the run went on.
 *
 * @param earlyMessages the ids of the messages that join its task
 * @param liveMessages those of the messages that came after it had started
 * @param onlyAskable once the run has used up its questions, the hosts that are still open; otherwise null
 * @param waitedSeconds how long it has waited for approvals, or may still. Its time-out is that much longer
 */
public record Steering(
        List<String> earlyMessages,
        List<String> liveMessages,
        List<HostRuling> rulings,
        @Nullable List<String> onlyAskable,
        int waitedSeconds) {

    public static Steering of(RunState run, AgentState agent) {
        var early = new ArrayList<String>();
        var live = new ArrayList<String>();
        for (SentMessage message : run.messages()) {
            Integer attempt = message.recipients().get(agent.name());
            if (attempt != null) {
                (attempt == agent.attempt() ? live : early).add(message.id());
            }
        }
        List<String> onlyAskable = run.questions().size() < ApprovalTransitions.MAX_QUESTIONS
                ? null
                : run.questions().stream()
                        .filter(HostQuestion::isOpen)
                        .map(HostQuestion::entry)
                        .toList();
        return new Steering(early, live, run.rulings(), onlyAskable, waitedSeconds(run, agent));
    }

    public List<String> entries(boolean allowed) {
        return rulings.stream()
                .filter(ruling -> ruling.allowed() == allowed)
                .map(HostRuling::entry)
                .toList();
    }

    /** Waits that overlap count once. */
    private static int waitedSeconds(RunState run, AgentState agent) {
        List<Map.Entry<Instant, Instant>> spans = run.questions().stream()
                .flatMap(question -> question.waits().stream()
                        .filter(wait -> wait.isOf(agent))
                        .map(wait -> Map.entry(wait.since(), question.end())))
                .sorted(Map.Entry.comparingByKey())
                .toList();
        long millis = 0;
        long counted = 0;
        for (Map.Entry<Instant, Instant> span : spans) {
            long end = span.getValue().toEpochMilli();
            millis += Math.max(0, end - Math.max(counted, span.getKey().toEpochMilli()));
            counted = Math.max(counted, end);
        }
        return Math.toIntExact(Math.ceilDiv(millis, 1000));
    }
}
