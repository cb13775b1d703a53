package dev.conclave.worker.codex;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.conclave.worker.agent.ProjectFiles;
import dev.conclave.worker.agent.Session;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Gives Codex a project's subagents without trusting the project. A subagent's file may hold any setting, servers and
 * hooks among them, so only the keys that are words for a model are copied.
 */
final class CodexSubagents {
    private static final Set<String> WORDS =
            Set.of("name", "description", "developer_instructions", "model", "model_reasoning_effort");

    private static final String TOML_STRING =
            "\"\"\"(?:[^\"\\\\]++|\\\\.|\"(?!\"\"))*+\"{3,5}|'''(?:[^']++|'(?!''))*+'{3,5}"
                    + "|\"(?:[^\"\\\\\n]++|\\\\.)*+\"|'[^'\n]*+'";
    private static final String GAP = "(?:\\s++|#[^\n]*+)*+";

    /** A key before the first table, whose value is a string, a plain list or one word. */
    private static final Pattern ENTRY = Pattern.compile(
            "\\G" + GAP + "([\\w.-]++)[ \t]*+=[ \t]*+(" + TOML_STRING + "|\\[[^\\[\\]]*+]|[\\w.+-]++)", Pattern.DOTALL);

    private CodexSubagents() {}

    /** Returns the files of which something was left out. */
    static List<Path> copy(Session session, Path home) throws IOException {
        var cut = new ArrayList<Path>();
        for (Path folder : ProjectFiles.find(session, ".codex/agents")) {
            if (!Files.isDirectory(folder)) {
                continue;
            }
            Path target = Files.createDirectories(home.resolve("agents"));
            try (DirectoryStream<Path> files = Files.newDirectoryStream(folder, "*.toml")) {
                for (Path file : files) {
                    if (!copyWords(ProjectFiles.read(file), target.resolve(file.getFileName()))) {
                        cut.add(file);
                    }
                }
            }
        }
        return cut.stream().sorted().toList();
    }

    /** False if there was more than plain keys. */
    private static boolean copyWords(String toml, Path target) throws IOException {
        var words = new StringBuilder();
        Matcher entry = ENTRY.matcher(toml);
        int end = 0;
        while (entry.find()) {
            if (WORDS.contains(entry.group(1))) {
                words.append(entry.group(1))
                        .append(" = ")
                        .append(entry.group(2))
                        .append('\n');
            }
            end = entry.end();
        }
        Files.write(target, words.toString().getBytes(UTF_8));
        return toml.substring(end).matches(GAP);
    }
}
