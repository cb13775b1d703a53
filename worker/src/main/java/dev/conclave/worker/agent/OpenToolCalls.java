package dev.conclave.worker.agent;

import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The tool calls that await a result. Results come in any order, so they are paired by id. */
public final class OpenToolCalls {
    private record Open(AgentToolUse call, long startNanos) {}

    private final Map<String, Open> open = new HashMap<>();

    public AgentToolUse start(AgentToolUse call) {
        open.put(key(call.callId()), new Open(call, System.nanoTime()));
        return call;
    }

    public boolean isEmpty() {
        return open.isEmpty();
    }

    public Optional<AgentToolUse> find(@Nullable String callId) {
        return Optional.ofNullable(open.get(key(callId))).map(Open::call);
    }

    /** The call with its ending, timed from its start if that was seen. */
    public AgentToolUse end(AgentToolUse call, boolean failed, @Nullable Integer exitCode) {
        Open started = open.remove(key(call.callId()));
        Long durationMs = started == null ? null : (System.nanoTime() - started.startNanos()) / 1_000_000;
        return call.ended(new AgentToolUse.Ending(failed, exitCode, durationMs));
    }

    private static String key(@Nullable String callId) {
        return callId == null ? "" : callId;
    }
}
