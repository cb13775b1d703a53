package dev.conclave.worker.builtin.models;

import static dev.conclave.worker.builtin.models.ModelApi.message;
import static dev.conclave.worker.builtin.models.ModelApi.typed;

import dev.conclave.worker.builtin.gateway.Response;
import dev.conclave.worker.json.JsonFields;
import dev.conclave.worker.json.WorkerJson;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * OpenAI's Responses API, the only one on which its current models take tools. The provider is asked to store nothing,
 * so each call carries the whole conversation. A turn is a list of items, kept as the {@code content} of its message.
 *
 * @param asksForReasoning whether the encrypted reasoning is asked for, which a model that does not reason may refuse
 */
record ResponsesApi(CallSettings settings, boolean asksForReasoning) implements ModelApi {
    private static final Set<String> ENDINGS = Set.of("response.completed", "response.incomplete");

    @Override
    public String path() {
        return "/v1/responses";
    }

    @Override
    public JsonFields request(Conversation conversation) {
        var input = new ArrayList<Object>(List.of(said(conversation.opening(), settings.images())));
        for (Round round : conversation.rounds()) {
            input.addAll(round.reply().message().list("content"));
            for (Round.Result result : round.results()) {
                input.add(typed("function_call_output")
                        .with("call_id", result.callId())
                        .with("output", result.text()));
            }
            String words = round.said();
            if (words != null) {
                input.add(said(words, List.of()));
            }
        }
        // Strict is the default here, and would make every optional argument required.
        List<JsonFields> tools = settings.tools().stream()
                .map(tool -> tool.with("type", "function").with("strict", false))
                .toList();
        String effort = settings.effort();
        return JsonFields.EMPTY
                .with("model", settings.model())
                .with("max_output_tokens", settings.outputLimit())
                .with("temperature", settings.temperature())
                .with("reasoning", effort == null ? null : JsonFields.EMPTY.with("effort", effort))
                .with("stream", true)
                .with("store", false)
                .with("include", asksForReasoning ? List.of("reasoning.encrypted_content") : null)
                .with("prompt_cache_key", settings.cacheKey())
                .with("instructions", settings.instructions())
                .with("tools", tools.isEmpty() ? null : tools)
                .with("input", input);
    }

    /** Some servers leave the items out of the last event, and others send only that. */
    @Override
    public Optional<ModelTurn> read(List<JsonFields> events) {
        var streamed = new ArrayList<JsonFields>();
        for (JsonFields event : events) {
            String type = event.text("type", "");
            if (type.equals("response.output_item.done")) {
                streamed.add(event.object("item"));
            } else if (ENDINGS.contains(type) || (type.isEmpty() && event.get("output") != null)) {
                JsonFields response = type.isEmpty() ? event : event.object("response");
                List<JsonFields> listed = objects(response, "output").toList();
                return stopOf(response)
                        .map(stop -> replyOf(
                                listed.size() > streamed.size() ? listed : streamed, stop, response.object("usage")));
            }
        }
        return Optional.empty();
    }

    @Override
    public Optional<ModelApi> correctedBy(Response refusal, Conversation conversation) {
        boolean aboutInclude = refusal.json().object("error").text("param", "").equals("include")
                || refusal.reason().startsWith("Encrypted content is not supported");
        return asksForReasoning && refusal.status() == 400 && aboutInclude
                ? Optional.of(new ResponsesApi(settings, false))
                : Optional.empty();
    }

    private static JsonFields said(String text, List<CallSettings.Image> images) {
        var parts = new ArrayList<JsonFields>();
        images.forEach(image -> parts.add(
                typed("input_image").with("image_url", image.dataUrl()).with("detail", "auto")));
        parts.add(typed("input_text").with("text", text));
        return message("user", parts).with("type", "message");
    }

    private static JsonFields answered(String text) {
        return message("assistant", List.of(typed("output_text").with("text", text)))
                .with("type", "message");
    }

    private static Optional<ModelTurn.Stop> stopOf(JsonFields response) {
        boolean filtered =
                response.object("incomplete_details").text("reason", "").equals("content_filter");
        return switch (response.text("status", "completed")) {
            case "completed" -> Optional.of(ModelTurn.Stop.FINISHED);
            case "incomplete" -> Optional.of(filtered ? ModelTurn.Stop.REFUSED : ModelTurn.Stop.CUT_OFF);
            default -> Optional.empty();
        };
    }

    /** Messages and calls go back without their ids, by which the provider would look for items that it never stored. */
    private static ModelTurn replyOf(List<JsonFields> items, ModelTurn.Stop stop, JsonFields usage) {
        var texts = new ArrayList<String>();
        var thinking = new ArrayList<String>();
        var calls = new ArrayList<ModelTurn.Call>();
        var sentBack = new ArrayList<JsonFields>();
        boolean refused = false;
        for (JsonFields item : items) {
            switch (item.text("type", "")) {
                case "reasoning" -> {
                    Stream.concat(objects(item, "summary"), objects(item, "content"))
                            .forEach(part -> thinking.add(part.text("text", "")));
                    if (!item.text("encrypted_content", "").isEmpty()
                            || !item.list("content").isEmpty()) {
                        sentBack.add(JsonFragments.without(item, "status"));
                    }
                }
                case "message" -> {
                    refused |= objects(item, "content").anyMatch(part -> part.text("refusal") != null);
                    String text = objects(item, "content")
                            .map(part -> part.text("text", part.text("refusal", "")))
                            .collect(Collectors.joining());
                    if (!text.isBlank()) {
                        // A model may comment on its work first. That is no part of its answer.
                        (item.text("phase", "").equals("commentary") ? thinking : texts).add(text);
                        sentBack.add(answered(text).with("phase", item.text("phase")));
                    }
                }
                case "function_call" -> {
                    var call = ModelTurn.Call.of(item.text("call_id", ""), item);
                    calls.add(call);
                    sentBack.add(typed("function_call")
                            .with("call_id", call.id())
                            .with("name", call.name())
                            .with("arguments", WorkerJson.write(call.input())));
                }
                default -> {}
            }
        }
        // Reasoning that nothing follows is refused.
        while (!sentBack.isEmpty() && sentBack.getLast().text("type", "").equals("reasoning")) {
            sentBack.removeLast();
        }
        return new ModelTurn(
                String.join("\n", texts),
                String.join("\n", thinking),
                calls,
                refused ? ModelTurn.Stop.REFUSED : stop,
                usage,
                message("assistant", sentBack.isEmpty() ? List.of(answered(ModelTurn.NOTHING)) : sentBack));
    }

    private static Stream<JsonFields> objects(JsonFields parent, String name) {
        return parent.list(name).stream().map(JsonFields::of);
    }
}
