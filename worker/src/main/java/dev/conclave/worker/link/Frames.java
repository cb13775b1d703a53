package dev.conclave.worker.link;

import dev.conclave.worker.agent.Answer;
import dev.conclave.worker.agent.FailureKind;
import dev.conclave.worker.agent.Limits;
import dev.conclave.worker.agent.Message;
import dev.conclave.worker.agent.Outcome;
import dev.conclave.worker.agent.ToolUse;
import dev.conclave.worker.json.Json;
import dev.conclave.worker.json.JsonObject;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Puts messages and verdicts into frames that keep to the bridge's limits. */
public final class Frames {
    private static final int LABEL_BYTES = 4096;
    private static final int FAILURE_BYTES = 16 * 1024;
    private static final String CUT = " [cut at limits.output_line_bytes]";

    private Frames() {}

    /** In place of a verdict, from a worker that is being stopped. */
    public static Frame salvage(JsonObject changes) {
        return new Frame(Frame.VERDICT).put("status", "stopped").put("changes", Json.write(changes));
    }

    public static Frame verdict(Outcome outcome, @Nullable JsonObject changes, Limits limits) {
        return verdict(outcome, limits).put("changes", changes == null ? null : Json.write(changes));
    }

    private static Frame verdict(Outcome outcome, Limits limits) {
        var frame = new Frame(Frame.VERDICT).put("exit_code", outcome.exitCode());
        if (outcome instanceof Outcome.Failed failed) {
            frame.put("status", "failed").put("failure_kind", nameOf(failed.kind()));
            frame.putWithin("failure_message", failed.message(), FAILURE_BYTES, "…");
            return frame;
        }
        Answer answer = ((Outcome.Succeeded) outcome).answer();
        frame.put("status", "succeeded").put("confidence", answer.confidence());
        frame.putWithin("answer", answer.text(), limits.textBytes(), CUT);
        frame.putWithin("reasoning", answer.reasoning(), limits.textBytes(), CUT);
        String output = answer.output() == null ? null : Json.write(answer.output());
        String evidence = answer.evidence().isEmpty() ? null : Json.write(answer.evidence());
        if (frame.putWithin("output", output, limits.textBytes(), CUT)
                || frame.putWithin("evidence", evidence, limits.textBytes(), CUT)) {
            String reason = "The agent's output or evidence is larger than limits.output_line_bytes allows.";
            return verdict(new Outcome.Failed(FailureKind.BAD_OUTPUT, reason, outcome.exitCode()), limits);
        }
        return frame;
    }

    static Frame message(long number, Message message, Limits limits) {
        var frame = new Frame(Frame.MESSAGE).put("number", number).put("kind", nameOf(message.kind()));
        if (frame.putWithin("content", message.content(), limits.textBytes(), CUT) || message.truncated()) {
            frame.put("truncated", true);
        }
        label(frame, "parent_call_id", message.parentCallId());
        Message.Attachment attachment = message.attachment();
        if (attachment != null && attachment.base64().length() <= limits.textBytes()) {
            frame.put("attachment_name", attachment.name()).put("attachment", attachment.base64());
        }
        ToolUse tool = message.tool();
        if (tool != null) {
            label(frame, "tool", tool.name());
            label(frame, "call_id", tool.callId());
            label(frame, "native_name", tool.nativeName());
            label(frame, "input", tool.input());
            label(frame, "directory", tool.directory());
            frame.putWithin("command", tool.command(), limits.textBytes(), CUT);
            ToolUse.Ending ending = tool.ending();
            if (ending != null) {
                frame.put("failed", ending.failed())
                        .put("exit_code", ending.exitCode())
                        .put("duration_ms", ending.durationMs());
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
