package dev.conclave.scheduler.effects;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.conclave.kit.kafka.Delivery;
import dev.conclave.kit.kafka.RecordDecoder;
import dev.conclave.kit.kafka.Subscriptions;
import dev.conclave.kit.text.Texts;
import dev.conclave.protocol.Decision;
import dev.conclave.protocol.Denial;
import dev.conclave.scheduler.state.Input;
import dev.conclave.schemas.Event;
import dev.conclave.schemas.EventTypes;
import dev.conclave.schemas.GitHubCall;
import dev.conclave.schemas.Topics;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;
import org.springframework.kafka.listener.MessageListenerContainer;

/** Brings the scheduler the few events that bear on a run's state. */
public final class RunEventConsumer {
    /** Denials that say nothing about the host, and that no wider allowlist would mend. */
    private static final Set<String> NOT_FOR_THE_HOST = Set.of(Denial.FROZEN, Denial.RATE_LIMIT, Denial.POLICY);

    private static final Set<String> TYPES = Set.of(
            EventTypes.AGENT_STARTED,
            EventTypes.AGENT_FINISHED,
            EventTypes.MODEL_REQUESTED,
            EventTypes.AGENT_SALVAGED,
            EventTypes.GITHUB,
            EventTypes.MODEL_COMPLETED,
            EventTypes.SANDBOX_CHARGED,
            EventTypes.EGRESS,
            EventTypes.EGRESS_HELD,
            EventTypes.TOOL,
            EventTypes.SYNTHESIS_COMPLETED);

    private record Addressed(String runId, Input input) {}

    private RunEventConsumer() {}

    public static MessageListenerContainer listen(Subscriptions subscriptions, RunUpdater updater) {
        return subscriptions.listen(Topics.EVENTS, "scheduler", RunEventConsumer::decode, batch -> {
            var byRun = new LinkedHashMap<String, List<Input>>();
            batch.stream()
                    .map(Delivery::value)
                    .forEach(item -> byRun.computeIfAbsent(item.runId(), _ -> new ArrayList<>())
                            .add(item.input()));
            byRun.forEach(updater::apply);
        });
    }

    /** Nearly every event is a message, which the header lets it drop unread. */
    private static Optional<Addressed> decode(ConsumerRecord<String, byte[]> record) {
        Header type = record.headers().lastHeader(Topics.TYPE_HEADER);
        if (type != null && type.value() != null && !TYPES.contains(new String(type.value(), UTF_8))) {
            return Optional.empty();
        }
        Event event = RecordDecoder.decode(Topics.EVENTS, record);
        return inputOf(event).map(input -> new Addressed(Texts.clean(event.getRunId()), input));
    }

    private static Optional<Input> inputOf(Event event) {
        return switch (event.getType()) {
            case EventTypes.SYNTHESIS_COMPLETED ->
                Optional.ofNullable(event.getSynthesisCompleted()).map(Input.Synthesized::new);
            case EventTypes.EGRESS ->
                Optional.ofNullable(event.getEgress())
                        .flatMap(egress -> hostInputOf(
                                egress.getDecision(), egress.getDenial(), egress.getHost(), egress.getPort()));
            case EventTypes.TOOL ->
                Optional.ofNullable(event.getTool())
                        .flatMap(tool -> hostInputOf(tool.getDecision(), tool.getDenial(), tool.getHost(), 443));
            default -> attemptInputOf(event);
        };
    }

    private static Optional<Input> hostInputOf(
            String decision, @Nullable String denial, @Nullable String host, int port) {
        if (host == null || (denial != null && NOT_FOR_THE_HOST.contains(denial))) {
            return Optional.empty();
        }
        return Optional.of(
                decision.equals(Decision.DENIED) ? new Input.HostDenied(host, port) : new Input.HostReached(host));
    }

    private static Optional<Input> attemptInputOf(Event event) {
        String agent = event.getAgent();
        Integer attempt = event.getAttempt();
        if (agent == null || attempt == null) {
            return Optional.empty();
        }
        return switch (event.getType()) {
            case EventTypes.AGENT_STARTED ->
                Optional.ofNullable(event.getAgentStarted())
                        .map(report -> new Input.Started(agent, attempt, event.getTime(), report));
            case EventTypes.AGENT_FINISHED ->
                Optional.ofNullable(event.getAgentFinished())
                        .map(outcome -> new Input.Finished(agent, attempt, event.getTime(), outcome));
            case EventTypes.EGRESS_HELD ->
                Optional.ofNullable(event.getApproval())
                        .map(held -> new Input.HostHeld(agent, attempt, held.getHost(), held.getPort()));
            case EventTypes.AGENT_SALVAGED ->
                Optional.ofNullable(event.getAgentSalvaged()).map(saved -> new Input.Salvaged(agent, attempt, saved));
            case EventTypes.GITHUB ->
                Optional.ofNullable(event.getGithub())
                        .map(GitHubCall::getPullRequestUrl)
                        .map(url -> new Input.PullRequestOpened(agent, url));
            case EventTypes.MODEL_REQUESTED ->
                Optional.ofNullable(event.getModel()).map(call -> new Input.CallRequested(agent, attempt, call));
            case EventTypes.SANDBOX_CHARGED ->
                Optional.ofNullable(event.getSandbox()).map(charge -> new Input.Charged(agent, attempt, charge));
            case EventTypes.MODEL_COMPLETED ->
                Optional.ofNullable(event.getModel()).map(call -> new Input.CallCompleted(agent, call));
            default -> Optional.empty();
        };
    }
}
