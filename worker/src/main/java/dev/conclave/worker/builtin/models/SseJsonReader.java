package dev.conclave.worker.builtin.models;

import dev.conclave.worker.builtin.gateway.Response;
import dev.conclave.worker.json.JsonFields;
import dev.conclave.worker.json.WorkerJson;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Reads the JSON objects in a reply, whether it is a stream of server-sent events or one document. */
final class SseJsonReader {
    private static final int BAD_GATEWAY = 502;

    /** The types and codes of errors that the same request would meet again. */
    private static final Pattern OUR_FAULT = Pattern.compile("invalid_|context_length|policy|image_");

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
                .map(SseJsonReader::errorIn)
                .flatMap(Optional::stream)
                .findFirst()
                .map(error -> {
                    JsonFields fields = JsonFields.of(error);
                    String name = fields.text("type", "") + " " + fields.text("code", "");
                    int usual = name.contains("rate_limit")
                            ? 429
                            : OUR_FAULT.matcher(name).find() ? 400 : BAD_GATEWAY;
                    Integer code = fields.integer("code");
                    return new Response(
                            code != null && code >= 400 && code < 600 ? code : usual,
                            Map.of(),
                            WorkerJson.write(JsonFields.EMPTY.with("error", error)));
                });
    }

    /** It is a member of the event, of its first choice or of its response, or else the event itself. */
    private static Optional<Object> errorIn(JsonFields event) {
        JsonFields choice =
                JsonFields.of(event.list("choices").stream().findFirst().orElse(null));
        return Stream.of(event, choice, event.object("response"))
                .flatMap(holder -> Stream.ofNullable(holder.get("error")))
                .findFirst()
                .or(() -> event.text("type", "").equals("error") ? Optional.of(event) : Optional.empty());
    }

    /** Stands for a reply that did not arrive whole. */
    static Response broken(String why) {
        return new Response(BAD_GATEWAY, Map.of(), why);
    }
}
