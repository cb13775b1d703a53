package dev.conclave.worker.builtin.models;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.conclave.worker.json.JsonFields;
import dev.conclave.worker.json.WorkerJson;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** A conversation as a follow-up gets it. Later releases read it, so a member may be added, but none may change. */
public final class ConversationFile {
    private static final String NAME = "conversation.json";

    private ConversationFile() {}

    /** Signed thinking is left out, since it holds only under the instructions that it was made with. */
    public static void write(Conversation conversation, String apiPath, Path folder) throws IOException {
        List<JsonFields> rounds = conversation.rounds().stream()
                .map(Round::withoutSignedThinking)
                .map(round -> JsonFields.EMPTY
                        .with("reply", round.reply().message())
                        .with(
                                "results",
                                round.results().stream()
                                        .map(ConversationFile::toJson)
                                        .toList())
                        .with("correction", round.correction())
                        .with("told", round.told()))
                .toList();
        JsonFields whole = JsonFields.EMPTY
                .with("api", apiPath)
                .with("task", conversation.opening())
                .with("rounds", rounds);
        Files.write(
                Files.createDirectories(folder).resolve(NAME),
                WorkerJson.write(whole).getBytes(UTF_8));
    }

    /** Empty unless the folder has a conversation in the form of that API. */
    public static Optional<Conversation> read(Path folder, String apiPath) throws IOException {
        Path file = folder.resolve(NAME);
        JsonFields whole = JsonFields.of(
                Files.exists(file) ? WorkerJson.parse(Files.readString(file)).orElse(null) : null);
        if (!apiPath.equals(whole.text("api"))) {
            return Optional.empty();
        }
        Conversation conversation = Conversation.about(whole.text("task", ""));
        for (Object item : whole.list("rounds")) {
            JsonFields round = JsonFields.of(item);
            var reply =
                    new ModelTurn("", "", List.of(), ModelTurn.Stop.FINISHED, JsonFields.EMPTY, round.object("reply"));
            List<Round.Result> results = round.list("results").stream()
                    .map(JsonFields::of)
                    .map(result -> new Round.Result(
                            result.text("call_id", ""), result.text("text", ""), result.isTrue("failed")))
                    .toList();
            conversation = conversation.with(new Round(reply, results, round.text("correction"), round.text("told")));
        }
        return Optional.of(conversation);
    }

    private static JsonFields toJson(Round.Result result) {
        return JsonFields.EMPTY
                .with("call_id", result.callId())
                .with("text", result.text())
                .with("failed", result.failed());
    }
}
