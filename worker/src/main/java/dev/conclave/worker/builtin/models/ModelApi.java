package dev.conclave.worker.builtin.models;

import dev.conclave.worker.builtin.gateway.Response;
import dev.conclave.worker.json.JsonFields;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** How one API is written and read. */
sealed interface ModelApi permits MessagesApi, ResponsesApi, ChatApi {
    String path();

    default Map<String, String> headers() {
        return Map.of();
    }

    /** It asks for a stream, since providers and proxies cut a connection that is silent for minutes. */
    JsonFields request(Conversation conversation);

    /** The reply, if these events, or this one object from a server that does not stream, make a whole one. */
    Optional<ModelTurn> read(List<JsonFields> events);

    /** The API as this server wants it spoken, if the refusal says that a change would help. */
    default Optional<ModelApi> correctedBy(Response refusal, Conversation conversation) {
        return Optional.empty();
    }

    static JsonFields message(String role, Object content) {
        return JsonFields.EMPTY.with("role", role).with("content", content);
    }

    static JsonFields typed(String type) {
        return JsonFields.EMPTY.with("type", type);
    }
}
