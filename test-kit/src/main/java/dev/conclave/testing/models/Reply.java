package dev.conclave.testing.models;

import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What the provider answers to one request, whichever API that came by. */
public sealed interface Reply {
    static Answer text(String text) {
        return new Answer(text, null, Usage.SMALL, () -> {}, false);
    }

    /** Calls a tool. Under the Responses API, input that is not a JSON object makes it a custom tool call. */
    static Answer toolCall(String name, String input) {
        return new Answer(null, new Call(name, input), Usage.SMALL, () -> {}, false);
    }

    static Refusal error(int status, String type, String message) {
        return new Refusal(status, type, message, Map.of());
    }

    /**
     * Token counts in classes that do not overlap. Each API's own way to report them is derived from these.
     *
     * @param more what else the reply says of its bill, such as {@code service_tier} or OpenRouter's {@code cost}
     */
    record Usage(long input, long output, long cacheRead, Map<String, Object> more) {
        static final Usage SMALL = new Usage(100, 20, 0, Map.of());
    }

    record Call(String name, String input) {}

    /**
     * A reply with status 200.
     *
     * @param afterFirstEvent runs when a stream's first event has been sent, and may block to hold the rest back
     * @param cut whether the connection then breaks
     */
    record Answer(@Nullable String text, @Nullable Call call, Usage usage, Runnable afterFirstEvent, boolean cut)
            implements Reply {
        public Answer using(long input, long output, long cacheRead) {
            return new Answer(text, call, new Usage(input, output, cacheRead, usage.more()), afterFirstEvent, cut);
        }

        public Answer reporting(Map<String, Object> more) {
            var reported = new Usage(usage.input(), usage.output(), usage.cacheRead(), more);
            return new Answer(text, call, reported, afterFirstEvent, cut);
        }

        public Answer heldBy(Runnable hold) {
            return new Answer(text, call, usage, hold, cut);
        }

        public Answer cutShort() {
            return new Answer(text, call, usage, afterFirstEvent, true);
        }
    }

    record Refusal(int status, String type, String message, Map<String, String> headers) implements Reply {
        public Refusal withHeader(String name, String value) {
            var more = new HashMap<>(headers);
            more.put(name, value);
            return new Refusal(status, type, message, more);
        }
    }
}
