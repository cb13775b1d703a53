package dev.conclave.runapi.runfile;

import dev.conclave.kit.document.Value;
import dev.conclave.kit.text.Json;
import dev.conclave.kit.text.Texts;
import dev.conclave.runapi.agents.WorkspacePaths;
import dev.conclave.scheduler.plan.AttachedUpload;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Reads what a run file hands to its agents, or has echoed. */
final class RunInputs {
    private static final int MAX_METADATA_BYTES = 64 * 1024;
    private static final int MAX_ATTACHMENTS = 20;

    private RunInputs() {}

    static String task(Value task) {
        String text = task.text("");
        if (text.isBlank()) {
            task.problem((task.isPresent() ? "is empty" : "is required") + "; say what the agents are to do");
        }
        return Texts.clean(text);
    }

    static Map<String, String> metadata(Value metadata) {
        var clean = new LinkedHashMap<String, String>();
        metadata.textMap().forEach((key, value) -> clean.put(Texts.clean(key), Texts.clean(value)));
        if (Json.MAPPER.writeValueAsBytes(clean).length > MAX_METADATA_BYTES) {
            metadata.problem("is larger than 64 KiB; keep labels here, and put data in context or files");
        }
        return clean;
    }

    static @Nullable String context(Value context) {
        return context.isPresent() ? Json.MAPPER.writeValueAsString(context.json()) : null;
    }

    static List<AttachedUpload> attachments(Value attachments, Predicate<String> uploaded) {
        if (attachments.list().size() > MAX_ATTACHMENTS) {
            attachments.problem("has more than " + MAX_ATTACHMENTS + " files; put them into one archive");
            return List.of();
        }
        var names = new HashSet<String>();
        return attachments.list().stream()
                .map(item -> attachment(item, names, uploaded))
                .toList();
    }

    private static AttachedUpload attachment(Value item, Set<String> taken, Predicate<String> uploaded) {
        Value name = item.get("name");
        Value sha256 = item.get("sha256");
        Value path = item.get("path");
        if (path.isPresent()) {
            path.problem("is for 'conclave run', which uploads that file, since the server reads no path. Send it to"
                    + " POST /uploads?kind=file, and give name and sha256");
            return new AttachedUpload("", "");
        }
        var attached = new AttachedUpload(name.text(), sha256.text());
        if (!name.parse(RunInputs::fileName).map(taken::add).orElse(true)) {
            name.problem("is the name of an earlier attachment; rename one");
        }
        if (sha256.isPresent() && !uploaded.test(attached.sha256())) {
            sha256.problem(
                    "names no upload; send the file to POST /uploads?kind=file, and give the sha256 of the reply");
        }
        return attached;
    }

    private static String fileName(String name) {
        if (name.isBlank() || name.contains("/") || name.equals(".") || name.equals("..")) {
            throw new IllegalArgumentException("must be a file's name with no folder, such as bug.png");
        }
        return WorkspacePaths.normalise(name);
    }

    /** As a JSON object from normalised path to content. */
    static @Nullable String files(Value files) {
        var contents = new TreeMap<String, String>();
        var places = new LinkedHashMap<String, Value>();
        files.entries().forEach((written, file) -> {
            try {
                String path = WorkspacePaths.normalise(written);
                if (path.isEmpty() || written.endsWith("/")) {
                    file.problem("names a folder; name a file, such as data/input.csv");
                } else if (contents.put(path, file.text("")) != null) {
                    file.problem("is a second name for " + path + "; remove one");
                }
                places.put(path, file);
            } catch (IllegalArgumentException e) {
                file.problem(String.valueOf(e.getMessage()));
            }
        });
        places.forEach((path, file) -> {
            String below = contents.ceilingKey(path + "/");
            if (below != null && below.startsWith(path + "/")) {
                file.problem("is a file, but also the folder of " + below + "; rename one");
            }
        });
        return contents.isEmpty() ? null : Json.MAPPER.writeValueAsString(contents);
    }
}
