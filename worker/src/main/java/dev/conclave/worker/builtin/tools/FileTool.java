package dev.conclave.worker.builtin.tools;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.conclave.worker.agent.FileNames;
import dev.conclave.worker.builtin.text.Clip;
import dev.conclave.worker.json.JsonFields;
import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Reads and changes text files, in the workspace only. */
final class FileTool implements Tool {
    private static final int MOST_BYTES = 32 << 20;

    private final Path workspace;
    private final Path directory;

    FileTool(Path workspace, Path directory) {
        this.workspace = workspace;
        this.directory = directory;
    }

    @Override
    public String summary(JsonFields arguments) {
        return ToolArguments.summary(arguments, "action", "path");
    }

    @Override
    public ToolResult run(ToolArguments arguments) throws ToolException, IOException {
        String action = arguments.text("action");
        String name = action.equals("list") ? arguments.text("path", ".") : arguments.text("path");
        Path path = locate(name);
        String text = switch (action) {
            case "read" -> Clip.page(read(path, name), arguments.offset(), Toolbox.PAGE_CHARACTERS);
            case "write" -> write(path, name, arguments.text("content"));
            case "edit" -> write(path, name, edited(read(path, name), arguments));
            case "list" -> Clip.page(list(path, name), arguments.offset(), Toolbox.PAGE_CHARACTERS);
            default -> throw new ToolException("There is no action '" + action + "'. Use read, write, edit or list.");
        };
        return ToolResult.of(text.isEmpty() ? "[empty]" : text);
    }

    /** The path with no link left in it. Of one that does not exist yet, that is judged by the part that does. */
    private Path locate(String name) throws ToolException, IOException {
        Path asked = FileNames.resolve(directory, name).normalize();
        Path existing = asked;
        while (!Files.exists(existing, LinkOption.NOFOLLOW_LINKS)) {
            existing = requireNonNull(existing.getParent());
        }
        if (!Files.exists(existing)) {
            throw new ToolException("'" + name + "' goes through a link that leads nowhere.");
        }
        Path real = existing.toRealPath().resolve(existing.relativize(asked));
        if (!real.startsWith(workspace.toRealPath())) {
            throw new ToolException("'" + name + "' leads outside the workspace, " + FileNames.text(workspace) + ".");
        }
        return real;
    }

    private static String read(Path file, String name) throws ToolException, IOException {
        if (!Files.isRegularFile(file)) {
            throw new ToolException("There is no plain file '" + name + "'. Use list to see what there is.");
        }
        if (Files.size(file) > MOST_BYTES) {
            throw new ToolException("'" + name + "' has more than " + MOST_BYTES + " bytes, the most that fs reads.");
        }
        try {
            return Files.readString(file);
        } catch (CharacterCodingException e) {
            throw new ToolException("'" + name + "' is not UTF-8 text.");
        }
    }

    private static String write(Path file, String name, String content) throws ToolException, IOException {
        if (Files.exists(file) && !Files.isRegularFile(file)) {
            throw new ToolException("'" + name + "' exists, and is not a plain file.");
        }
        byte[] bytes = content.getBytes(UTF_8);
        Files.createDirectories(requireNonNull(file.getParent()));
        Files.write(file, bytes);
        return "Wrote " + bytes.length + " bytes to " + name + ".";
    }

    /** Models write LF whatever they have read, so a line's ending does not count, and new lines get the file's own. */
    private static String edited(String content, ToolArguments arguments) throws ToolException {
        String old = arguments.text("old_text").replace("\r\n", "\n");
        String plain = content.replace("\r\n", "\n");
        int first = plain.indexOf(old);
        if (old.isEmpty() || first < 0) {
            throw new ToolException("old_text is not in the file. Read the file, and copy the text exactly.");
        }
        if (first != plain.lastIndexOf(old)) {
            throw new ToolException("old_text is in the file more than once. Include more of what is around it.");
        }
        int start = skip(content, 0, first);
        int end = skip(content, start, old.length());
        int nextBreak = content.indexOf('\n', start);
        int lineEnd = nextBreak < 0 ? content.lastIndexOf('\n') : nextBreak;
        String replacement = arguments.text("new_text");
        if (content.startsWith("\r\n", lineEnd - 1)) {
            replacement = replacement.replace("\r\n", "\n").replace("\n", "\r\n");
        }
        return content.substring(0, start) + replacement + content.substring(end);
    }

    /** The index that many characters on, with CRLF counted as one. */
    private static int skip(String content, int from, int characters) {
        int index = from;
        for (int i = 0; i < characters; i++) {
            index += content.startsWith("\r\n", index) ? 2 : 1;
        }
        return index;
    }

    private static String list(Path folder, String name) throws ToolException, IOException {
        if (!Files.isDirectory(folder)) {
            throw new ToolException("There is no folder '" + name + "'.");
        }
        try (Stream<Path> entries = Files.list(folder)) {
            return entries.map(FileTool::describe).sorted().collect(Collectors.joining("\n"));
        }
    }

    private static String describe(Path entry) {
        String whole = FileNames.text(entry);
        String name = whole.substring(whole.lastIndexOf('/') + 1);
        if (Files.isSymbolicLink(entry)) {
            return name + " (link)";
        }
        return Files.isDirectory(entry) ? name + "/" : name;
    }
}
