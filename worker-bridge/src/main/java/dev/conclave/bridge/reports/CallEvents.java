package dev.conclave.bridge.reports;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.conclave.kit.calls.CallOutcome;
import dev.conclave.kit.calls.CallRequest;
import dev.conclave.kit.events.EventFactory;
import dev.conclave.kit.text.Texts;
import dev.conclave.schemas.Control;
import dev.conclave.schemas.Event;
import dev.conclave.schemas.EventTypes;
import dev.conclave.schemas.SandboxCall;
import java.util.Base64;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Makes the two events of a command or a terminal: who is about to do what, and how it ended. */
public final class CallEvents {
    /** How much of an input or an output is looked at. It is more than is kept, so that no secret is cut in two first. */
    public static final int EXCERPT_BYTES = 64 * 1024;

    private static final int KEPT_CHARACTERS = 8000;

    private final EventFactory events;

    public CallEvents(EventFactory events) {
        this.events = events;
    }

    public Event opened(String id, CallRequest request) {
        CallRequest.Exec exec = request.exec();
        SandboxCall.Builder call = callOf(id, request);
        return exec == null
                ? event("terminal", request, call)
                : event(
                        "exec",
                        request,
                        call.setInput(excerpt(Base64.getDecoder().decode(exec.input()))));
    }

    public Event ended(String id, CallRequest request, CallOutcome end, byte[] output) {
        return event(
                request.exec() == null ? "terminal.closed" : "exec.finished",
                request,
                callOf(id, request)
                        .setEnding(end.ending())
                        .setExitCode(end.exitCode())
                        .setDurationMs(end.durationMs())
                        .setOutput(excerpt(output)));
    }

    private static SandboxCall.Builder callOf(String id, CallRequest request) {
        CallRequest.Exec exec = request.exec();
        List<String> command = exec == null ? List.of() : exec.command();
        return SandboxCall.newBuilder()
                .setRequestId(id)
                .setCommand(command.stream().map(Redactor::redact).toList());
    }

    private Event event(String action, CallRequest request, SandboxCall.Builder call) {
        Event event = events.ofAttempt(request.attempt(), EventTypes.CONTROL, action + "/" + call.getRequestId());
        event.setControl(Control.newBuilder()
                .setAction(action)
                .setActor(request.actor())
                .setCallBuilder(call)
                .build());
        return event;
    }

    private static @Nullable String excerpt(byte[] bytes) {
        String text = new String(bytes, 0, Math.min(bytes.length, EXCERPT_BYTES), UTF_8);
        return text.isEmpty() ? null : Texts.shorten(Redactor.redact(text), KEPT_CHARACTERS);
    }
}
