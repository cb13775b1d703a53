package dev.conclave.worker.builtin.models;

import dev.conclave.worker.builtin.gateway.Response;
import dev.conclave.worker.json.JsonFields;
import dev.conclave.worker.json.WorkerJson;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Reads the JSON objects in a reply, whether it is a stream of server-sent events or one document. */
final class SseJsonReader {
    private static final int BAD_GATEWAY = 502;

    private SseJsonReader() {}

    static List<JsonFields> in(String body) {
        if (body.stripLeading().startsWith("{")) {
            return List.of(JsonFields.of(WorkerJson.parse(body).orElse(null)));
        }
        var events = new ArrayList<JsonFields>();
        var data = new StringBuilder();
        (body + "\n\n").lines().forEach(line -> {
            if (line.startsWith("data:")) {
                data.append(line, "data:".length(), line.length()).append('\n');
            } else if (line.isEmpty() && !data.isEmpty()) {
                events.add(JsonFields.of(WorkerJson.parse(data.toString()).orElse(null)));
                data.setLength(0);
            }
        });
        return events;
    }

    /** An error that came after the status 200 had been sent, as the refusal that it would have been before. */
    static Optional<Response> errorAmong(List<JsonFields> events) {
        return events.stream()
                .filter(event -> event.get("error") != null)
                .findFirst()
                .map(event -> {
                    JsonFields error = event.object("error");
                    int usual = error.text("type", "").equals("invalid_request_error") ? 400 : BAD_GATEWAY;
                    Integer code = error.integer("code");
                    return new Response(
                            code != null && code >= 400 && code < 600 ? code : usual,
                            Map.of(),
                            WorkerJson.write(event));
                });
    }

    /** Stands for a reply that did not arrive whole. */
    static Response broken(String why) {
        return new Response(BAD_GATEWAY, Map.of(), why);
    }
}
