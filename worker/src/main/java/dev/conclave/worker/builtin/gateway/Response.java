package dev.conclave.worker.builtin.gateway;

import dev.conclave.worker.builtin.text.Clip;
import dev.conclave.worker.json.JsonFields;
import dev.conclave.worker.json.WorkerJson;
import java.util.Map;

/**
 * A whole reply from the gateway.
 *
 * @param headers by lower-case name
 */
public record Response(int status, Map<String, String> headers, String body) {
    private static final int REASON_CHARACTERS = 2000;

    public boolean isOk() {
        return status == 200;
    }

    public String header(String name) {
        return headers.getOrDefault(name, "");
    }

    public JsonFields json() {
        return JsonFields.of(WorkerJson.parse(body).orElse(null));
    }

    /** The words of a refusal, in any of the shapes that providers give it. */
    public String reason() {
        JsonFields json = json();
        String words = json.object("error").text("message", json.text("error", json.text("message", body)));
        return Clip.middle(words.strip(), REASON_CHARACTERS);
    }
}
