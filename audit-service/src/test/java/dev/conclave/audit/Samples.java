package dev.conclave.audit;

import dev.conclave.kit.events.Attempt;
import dev.conclave.kit.events.EventFactory;
import dev.conclave.schemas.AgentFinished;
import dev.conclave.schemas.Artifact;
import dev.conclave.schemas.Egress;
import dev.conclave.schemas.Event;
import dev.conclave.schemas.EventTypes;
import dev.conclave.schemas.Message;
import dev.conclave.schemas.ModelCall;
import dev.conclave.schemas.RunFinished;
import dev.conclave.schemas.ToolCall;
import dev.conclave.schemas.ToolUse;
import java.time.Clock;
import java.time.Instant;
import java.util.List;
import java.util.UUID;

/** Events as the other services publish them. */
public final class Samples {
    public static final Instant NOON = Instant.parse("2026-03-01T12:00:00Z");

    private static final EventFactory EVENTS = new EventFactory("test", Clock.systemUTC());

    private Samples() {}

    public static Event of(String run, String type) {
        return EVENTS.ofAttempt(
                new Attempt(run, "ada", 1), type, UUID.randomUUID().toString());
    }

    public static Event at(Instant time, Event event) {
        event.setTime(time);
        return event;
    }

    public static Event message(String run, String content, Artifact... artifacts) {
        Event event = of(run, EventTypes.MESSAGE);
        event.setMessage(Message.newBuilder()
                .setNumber(1)
                .setKind("text")
                .setContent(content)
                .setArtifacts(List.of(artifacts))
                .build());
        return event;
    }

    public static Event shellResult(String run, String command, String output) {
        Event event = message(run, output);
        event.getMessage().setKind("tool_result");
        event.getMessage()
                .setTool(ToolUse.newBuilder()
                        .setName("shell")
                        .setCommand(command)
                        .setDirectory("/workspace")
                        .setExitCode(2)
                        .setDurationMs(15L)
                        .build());
        return event;
    }

    public static Event egress(String run, String type, String host, String decision) {
        Event event = of(run, type);
        event.setEgress(Egress.newBuilder()
                .setRequestId("r")
                .setMethod("CONNECT")
                .setHost(host)
                .setPort(443)
                .setDecision(decision)
                .setReason("rule")
                .setBytesIn(type.equals(EventTypes.EGRESS_CLOSED) ? 700 : 0)
                .build());
        return event;
    }

    public static Event fetch(String run, String phase, String host) {
        Event event = of(run, EventTypes.TOOL);
        event.setTool(ToolCall.newBuilder()
                .setRequestId("r")
                .setName("web_fetch")
                .setPhase(phase)
                .setTarget("https://" + host + "/")
                .setHost(host)
                .setDecision("allowed")
                .setReason("rule")
                .build());
        return event;
    }

    public static Event modelCall(String run, String model, String cost) {
        Event event = of(run, EventTypes.MODEL_COMPLETED);
        event.setModel(ModelCall.newBuilder()
                .setRequestId("r")
                .setName(model)
                .setRoute("/v1/messages")
                .setDecision("allowed")
                .setTokens(dev.conclave.schemas.TokenCounts.newBuilder()
                        .setInput(10)
                        .setOutput(3)
                        .build())
                .setCostUsd(cost)
                .build());
        return event;
    }

    public static Event agentFinished(String run, String output, Artifact... artifacts) {
        Event event = of(run, EventTypes.AGENT_FINISHED);
        event.setAgentFinished(AgentFinished.newBuilder()
                .setStatus("succeeded")
                .setOutput(output)
                .setArtifacts(List.of(artifacts))
                .build());
        return event;
    }

    public static Event finished(String run) {
        Event event = EVENTS.ofRun(run, EventTypes.RUN_FINISHED, "");
        event.setRunFinished(
                RunFinished.newBuilder().setStatus("succeeded").setCostUsd("0").build());
        return event;
    }
}
