package dev.conclave.worker.link;

import dev.conclave.protocol.FailureKind;
import dev.conclave.protocol.Frame;
import dev.conclave.protocol.FrameField;
import dev.conclave.protocol.Status;
import dev.conclave.worker.agent.AgentMessage;
import dev.conclave.worker.agent.AgentToolUse;
import dev.conclave.worker.agent.Answer;
import dev.conclave.worker.agent.BridgeLimits;
import dev.conclave.worker.agent.Outcome;
import dev.conclave.worker.json.JsonFields;
import dev.conclave.worker.json.WorkerJson;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Puts messages and verdicts into frames that keep to the bridge's limits. */
public final class FrameEncoder {
    private static final int LABEL_BYTES = 4096;
    private static final String CUT = " [cut at limits.output_line_bytes]";

    private FrameEncoder() {}

    /** In place of a verdict, from a worker that is being stopped. */
    public static Frame salvage(@Nullable JsonFields changes) {
        return new Frame(Frame.VERDICT)
                .put(FrameField.STATUS, Status.STOPPED)
                .put(FrameField.CHANGES, changes == null ? null : WorkerJson.write(changes));
    }

    public static Frame verdict(Outcome outcome, @Nullable JsonFields changes, BridgeLimits limits) {
        return verdict(outcome, limits).put(FrameField.CHANGES, changes == null ? null : WorkerJson.write(changes));
    }

    private static Frame verdict(Outcome outcome, BridgeLimits limits) {
        var frame = new Frame(Frame.VERDICT).put(FrameField.EXIT_CODE, outcome.exitCode());
        if (outcome instanceof Outcome.Failed failed) {
            frame.put(FrameField.STATUS, Status.FAILED)
                    .put(FrameField.FAILURE_KIND, failed.kind().word());
            frame.putWithin(FrameField.FAILURE_MESSAGE, failed.message(), FrameField.SMALL_BYTES, "…");
            return frame;
        }
        Answer answer = ((Outcome.Succeeded) outcome).answer();
        frame.put(FrameField.STATUS, Status.SUCCEEDED).put(FrameField.CONFIDENCE, answer.confidence());
        frame.putWithin(FrameField.ANSWER, answer.text(), limits.textBytes(), CUT);
        frame.putWithin(FrameField.REASONING, answer.reasoning(), limits.textBytes(), CUT);
        String output = answer.output() == null ? null : WorkerJson.write(answer.output());
        String evidence = answer.evidence().isEmpty() ? null : WorkerJson.write(answer.evidence());
        if (frame.putWithin(FrameField.OUTPUT, output, limits.textBytes(), CUT)
                || frame.putWithin(FrameField.EVIDENCE, evidence, limits.textBytes(), CUT)) {
            String reason = "The agent's output or evidence is larger than limits.output_line_bytes allows.";
            return verdict(new Outcome.Failed(FailureKind.BAD_OUTPUT, reason, outcome.exitCode()), limits);
        }
        return frame;
    }

    static Frame message(long number, AgentMessage message, BridgeLimits limits) {
        var frame =
                new Frame(Frame.MESSAGE).put(FrameField.NUMBER, number).put(FrameField.KIND, nameOf(message.kind()));
        if (frame.putWithin(FrameField.CONTENT, message.content(), limits.textBytes(), CUT) || message.truncated()) {
            frame.put(FrameField.TRUNCATED, true);
        }
        label(frame, FrameField.PARENT_CALL_ID, message.parentCallId());
        AgentMessage.Attachment attachment = message.attachment();
        if (attachment != null && attachment.base64().length() <= limits.textBytes()) {
            frame.put(FrameField.ATTACHMENT_NAME, attachment.name()).put(FrameField.ATTACHMENT, attachment.base64());
        }
        AgentToolUse tool = message.tool();
        if (tool != null) {
            label(frame, FrameField.TOOL, tool.name());
            label(frame, FrameField.CALL_ID, tool.callId());
            label(frame, FrameField.NATIVE_NAME, tool.nativeName());
            label(frame, FrameField.INPUT, tool.input());
            label(frame, FrameField.DIRECTORY, tool.directory());
            frame.putWithin(FrameField.COMMAND, tool.command(), limits.textBytes(), CUT);
            AgentToolUse.Ending ending = tool.ending();
            if (ending != null) {
                frame.put(FrameField.FAILED, ending.failed())
                        .put(FrameField.EXIT_CODE, ending.exitCode())
                        .put(FrameField.DURATION_MS, ending.durationMs());
            }
        }
        return frame;
    }

    private static void label(Frame frame, String name, @Nullable String text) {
        frame.putWithin(name, text, LABEL_BYTES, "…");
    }

    private static String nameOf(Enum<?> constant) {
        return constant.name().toLowerCase(Locale.ROOT);
    }
}
