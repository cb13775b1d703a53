package dev.conclave.runapi.calls;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.conclave.kit.calls.CallRequest;
import dev.conclave.kit.document.Value;
import dev.conclave.kit.text.Texts;
import dev.conclave.runapi.agents.AgentKeys;
import java.util.Base64;
import java.util.List;

/** Reads what a caller asks for. */
final class CallKeys {
    private static final int INPUT_BYTES = 4 << 20;

    /** The record of a call has its whole command. */
    private static final int COMMAND_BYTES = 60 * 1024;

    private static final int DEFAULT_SECONDS = 600;
    private static final int MOST_SECONDS = 86_400;
    private static final int MOST_CELLS = 2000;

    private CallKeys() {}

    static CallRequest.Exec exec(Value body) {
        Value commandKey = body.get("command");
        List<String> command = AgentKeys.command(commandKey);
        if (Texts.exceeds(String.join(" ", command), COMMAND_BYTES)) {
            commandKey.problem("is over 60 KiB; send a long script as stdin to sh");
        }
        return new CallRequest.Exec(
                command,
                Base64.getEncoder().encodeToString(input(body.get("stdin"), body.get("stdin_base64"))),
                body.get("timeout_seconds").integer(1, MOST_SECONDS).orElse(DEFAULT_SECONDS));
    }

    static CallRequest.Terminal terminal(Value query) {
        return new CallRequest.Terminal(size(query), query.get("replay").flag(true));
    }

    static CallRequest.Size size(Value keys) {
        return new CallRequest.Size(
                keys.get("rows").integer(1, MOST_CELLS).orElse(24),
                keys.get("columns").integer(1, MOST_CELLS).orElse(80));
    }

    private static byte[] input(Value text, Value base64) {
        if (text.isPresent() && base64.isPresent()) {
            base64.problem("cannot go with stdin; give one of them");
        }
        byte[] bytes = base64.parse(CallKeys::decoded).orElse(text.text("").getBytes(UTF_8));
        if (bytes.length > INPUT_BYTES) {
            (text.isPresent() ? text : base64).problem("is over 4 MiB; send it in parts");
        }
        return bytes;
    }

    private static byte[] decoded(String base64) {
        try {
            return Base64.getDecoder().decode(base64);
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException("is not Base64; give plain text as stdin", e);
        }
    }
}
