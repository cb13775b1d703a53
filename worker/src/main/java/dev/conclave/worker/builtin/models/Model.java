package dev.conclave.worker.builtin.models;

import dev.conclave.worker.agent.AgentMessage;
import dev.conclave.worker.agent.Transcript;
import dev.conclave.worker.builtin.gateway.GatewayClient;
import dev.conclave.worker.builtin.gateway.Response;
import dev.conclave.worker.builtin.text.Clip;
import dev.conclave.worker.json.JsonFields;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/** One model behind the gateway. Each call is repeated, within bounds, while its fault is one that may pass. */
public final class Model {
    private interface Request {
        Response send() throws IOException, InterruptedException;
    }

    /** For a model whose own output limit the gateway does not know. */
    private static final int USUAL_OUTPUT_LIMIT = 16_384;

    private final GatewayClient gateway;
    private final Transcript transcript;
    private ModelApi api;

    private Model(GatewayClient gateway, Transcript transcript, ModelApi api) {
        this.gateway = gateway;
        this.transcript = transcript;
        this.api = api;
    }

    /** Asks the gateway which API the model's provider speaks. */
    public static Model find(CallSettings settings, GatewayClient gateway, Transcript transcript)
            throws ModelException, InterruptedException {
        for (int retries = 0; ; retries++) {
            Response response = attempt(() -> gateway.routeOf(settings.model()));
            if (response.isOk()) {
                return new Model(gateway, transcript, apiOf(response.json(), settings));
            }
            awaitRetry(response, retries, transcript);
        }
    }

    /** The route that it is called on, which says what form its turns have. */
    public String apiPath() {
        return api.path();
    }

    public ModelTurn ask(Conversation conversation) throws ModelException, InterruptedException {
        for (int retries = 0; ; retries++) {
            Response response = attempt(() -> gateway.post(api.path(), api.headers(), api.request(conversation)));
            if (response.isOk()) {
                List<JsonFields> events = SseJsonReader.in(response.body());
                Optional<Response> error = SseJsonReader.errorAmong(events);
                Optional<ModelTurn> reply = api.read(events);
                if (error.isEmpty() && reply.isPresent()) {
                    return reply.get().withThinkingApart();
                }
                response = error.orElse(
                        SseJsonReader.broken("The reply is not a whole message: " + Clip.middle(response.body(), 400)));
            }
            Optional<ModelApi> corrected = api.correctedBy(response, conversation);
            if (corrected.isPresent()) {
                api = corrected.get();
            } else {
                awaitRetry(response, retries, transcript);
            }
        }
    }

    private static ModelApi apiOf(JsonFields route, CallSettings settings) {
        if (route.text("api", "").equals("anthropic")) {
            return new MessagesApi(
                    settings, Objects.requireNonNullElse(route.integer("max_output_tokens"), USUAL_OUTPUT_LIMIT));
        }
        return route.text("endpoint", "").equals("responses")
                ? new ResponsesApi(settings, true)
                : ChatApi.of(settings, route.isTrue("cache_control"));
    }

    private static Response attempt(Request request) throws InterruptedException {
        try {
            return request.send();
        } catch (IOException e) {
            return SseJsonReader.broken("The connection broke: " + e.getMessage());
        }
    }

    private static void awaitRetry(Response refusal, int made, Transcript transcript)
            throws ModelException, InterruptedException {
        String fault = "The model call failed with status " + refusal.status()
                + (made == 0 ? "" : ", on try " + (made + 1)) + ": " + refusal.reason();
        Duration pause = RetryPolicy.pause(refusal, made, Instant.now(), Math.random())
                .orElseThrow(() -> ModelException.of(refusal, fault));
        transcript.add(AgentMessage.of(
                AgentMessage.Kind.STDERR, "conclave: " + fault + " (trying again in " + pause.toMillis() + " ms)"));
        Thread.sleep(pause);
    }
}
