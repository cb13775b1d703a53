package dev.conclave.worker.inputs;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.conclave.worker.agent.FileNames;
import dev.conclave.worker.agent.Session;
import dev.conclave.worker.agent.SetupException;
import dev.conclave.worker.agent.TaskAttachment;
import dev.conclave.worker.agent.WorkerEnvironment;
import dev.conclave.worker.json.JsonFields;
import dev.conclave.worker.json.WorkerJson;
import dev.conclave.worker.link.BlobDownloader;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Puts the blobs that an assignment names into files outside the workspace, so that no patch takes them in. */
public final class InputFetcher {
    /** In Base64 this leaves room for a conversation within the 32 MB that providers take in one request. */
    static final long IMAGE_BYTES = 20_000_000;

    interface BlobSource {
        void fetch(String sha256, Path file) throws IOException, InterruptedException;
    }

    private final Path folder;
    private final BlobSource blobs;

    InputFetcher(Path folder, BlobSource blobs) {
        this.folder = folder;
        this.blobs = blobs;
    }

    /** The session, with an assignment that says where each file is. */
    public static Session fetch(WorkerEnvironment sandbox, Session session) throws IOException, InterruptedException {
        return new InputFetcher(sandbox.state(), (sha256, file) -> BlobDownloader.fetch(sandbox, sha256, file))
                .fetchAll(session);
    }

    Session fetchAll(Session session) throws IOException, InterruptedException {
        return withConversation(withResults(withAttachments(session)));
    }

    private Session withConversation(Session session) throws IOException, InterruptedException {
        String sha256 = session.assignment().earlierTranscript();
        if (sha256 == null) {
            return session;
        }
        Path archive = folder.resolve(sha256);
        blobs.fetch(sha256, archive);
        Path conversation = folder.resolve("earlier").normalize();
        try {
            ConversationArchive.unpack(archive, conversation);
            return session.with(session.assignment().with("conversation_folder", FileNames.text(conversation)));
        } catch (IOException | IllegalArgumentException e) {
            session.note(
                    "The agent gets only a summary, since the earlier conversation cannot be read: " + e.getMessage());
            return session;
        } finally {
            Files.delete(archive);
        }
    }

    private Session withAttachments(Session session) throws IOException, InterruptedException {
        List<?> named = session.assignment().fields().list("attachments");
        if (named.isEmpty()) {
            return session;
        }
        Path attachments = Files.createDirectories(folder.resolve("attachments"));
        var fetched = new ArrayList<JsonFields>();
        long room = IMAGE_BYTES;
        for (Object entry : named) {
            String name = JsonFields.of(entry).text("name", "");
            Path file = FileNames.resolve(attachments, name).normalize();
            if (!attachments.normalize().equals(file.getParent())) {
                throw new SetupException("The attachment '" + name + "' needs a plain file name, with no folder.");
            }
            blobs.fetch(JsonFields.of(entry).text("sha256", ""), file);
            String imageType = imageTypeOf(file);
            if (imageType != null && Files.size(file) > room) {
                session.note(name + " is given as a file only, since a model is sent at most 20 MB of images.");
                imageType = null;
            }
            room -= imageType == null ? 0 : Files.size(file);
            fetched.add(new TaskAttachment(name, file, imageType).toJson());
        }
        return session.with(session.assignment().with("attachments", fetched))
                .with(Map.of("CONCLAVE_ATTACHMENTS", FileNames.text(attachments)));
    }

    private Session withResults(Session session) throws IOException, InterruptedException {
        var files = new HashMap<String, Path>();
        for (Object entry : session.assignment().fields().list("result_blobs")) {
            String sha256 = WorkerJson.asText(entry);
            Path file = Files.createDirectories(folder.resolve("results")).resolve(sha256);
            if (files.put(sha256, file) == null) {
                blobs.fetch(sha256, file);
            }
        }
        if (files.isEmpty()) {
            return session;
        }
        var results = new LargeResults(session.assignment(), files);
        results.writeInput(FileNames.of(session.environment().getOrDefault("CONCLAVE_INPUT", "")));
        return session.with(session.assignment().with("previous_results", results.forModel()));
    }

    /** By its first bytes: a screenshot is often saved under the wrong extension, and providers check the type. */
    private static @Nullable String imageTypeOf(Path file) throws IOException {
        String start;
        try (InputStream in = Files.newInputStream(file)) {
            start = new String(in.readNBytes(12), ISO_8859_1);
        }
        if (start.startsWith("\211PNG\r\n")) {
            return "image/png";
        }
        if (start.startsWith("\377\330\377")) {
            return "image/jpeg";
        }
        if (start.startsWith("GIF87a") || start.startsWith("GIF89a")) {
            return "image/gif";
        }
        return start.startsWith("RIFF") && start.startsWith("WEBP", 8) ? "image/webp" : null;
    }
}
