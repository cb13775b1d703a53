package dev.conclave.testing.forge;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.conclave.kit.tokens.Tokens;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A bare repository on the forge, with its pull requests and issues. */
public final class HostedRepository {
    private static final String SUBMODULE = "submodule:";

    private final String name;
    private final Path folder;
    private final Map<String, String> lfsFiles = new ConcurrentHashMap<>();
    private final List<Ticket> tickets = new CopyOnWriteArrayList<>();

    HostedRepository(String name, Path folder, String defaultBranch) {
        this.name = name;
        this.folder = folder;
        try {
            Files.createDirectories(folder);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        git("init", "--quiet", "--bare", "--initial-branch", defaultBranch);
    }

    public String name() {
        return name;
    }

    /** As a file's content in {@link #commit}, this makes it a submodule at that commit. Add {@code .gitmodules} too. */
    public static String submoduleAt(String commit) {
        return SUBMODULE + commit;
    }

    /** Stores an LFS file, and returns the pointer to commit. Add {@code .gitattributes} too. */
    public String lfsPointerTo(String content) {
        String oid = Tokens.sha256(content);
        lfsFiles.put(oid, content);
        return "version https://git-lfs.github.com/spec/v1\noid sha256:%s\nsize %d\n"
                .formatted(oid, content.getBytes(UTF_8).length);
    }

    /** Adds files to a branch, which starts from the default one if it is new. Returns the commit. */
    public synchronized String commit(String branch, Map<String, String> files) {
        var stream = new StringBuilder("commit refs/heads/" + branch + "\n")
                .append("committer Forge <forge@example.test> 1700000000 +0000\ndata 10\nAdd files\n");
        tipOf(branch).or(() -> tipOf(defaultBranch())).ifPresent(parent -> stream.append("from " + parent + "\n"));
        new TreeMap<>(files)
                .forEach((path, content) -> stream.append(
                        content.startsWith(SUBMODULE)
                                ? "M 160000 %s %s\n".formatted(content.substring(SUBMODULE.length()), path)
                                : "M %s inline %s\ndata %d\n%s\n"
                                        .formatted(
                                                content.startsWith("#!") ? "100755" : "100644",
                                                path,
                                                content.getBytes(UTF_8).length,
                                                content)));
        git(stream.toString(), List.of("fast-import", "--quiet"));
        return tipOf(branch).orElseThrow();
    }

    public String defaultBranch() {
        return git("symbolic-ref", "--short", "HEAD");
    }

    public Optional<String> tipOf(String branch) {
        return Optional.ofNullable(refs().get("refs/heads/" + branch));
    }

    /** The object of each ref, by the ref's full name. */
    public Map<String, String> refs() {
        return git("for-each-ref", "--format=%(refname) %(objectname)")
                .lines()
                .map(line -> line.split(" ", 2))
                .collect(Collectors.toMap(ref -> ref[0], ref -> ref[1]));
    }

    /** From now on a hook refuses every push, and prints the message. */
    public void rejectPushes(String message) throws IOException {
        Files.writeString(folder.resolve("rejection"), message + "\n");
        Path hook = Files.createDirectories(folder.resolve("hooks")).resolve("pre-receive");
        Files.writeString(hook, "#!/bin/sh\ncat rejection >&2\nexit 1\n");
        Files.setPosixFilePermissions(hook, PosixFilePermissions.fromString("rwx------"));
    }

    public synchronized Ticket openIssue(String title, String body) {
        tickets.add(new Ticket(name, tickets.size() + 1, title, body, "", ""));
        return tickets.getLast();
    }

    public synchronized Ticket openPullRequest(String title, String body, String head, String base) {
        tickets.add(new Ticket(name, tickets.size() + 1, title, body, head, base));
        return tickets.getLast();
    }

    public List<Ticket> pullRequests() {
        return tickets.stream().filter(Ticket::isPullRequest).toList();
    }

    /** Runs git in the bare repository, and returns what it printed, stripped. */
    public String git(String... arguments) {
        return git("", List.of(arguments));
    }

    List<Ticket> tickets() {
        return tickets;
    }

    Optional<String> lfsFile(String oid) {
        return Optional.ofNullable(lfsFiles.get(oid));
    }

    private String git(String input, List<String> arguments) {
        try {
            return new String(run(folder, Map.of(), input.getBytes(UTF_8), arguments), UTF_8).strip();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Runs git with none of the machine's settings. */
    static byte[] run(Path directory, Map<String, String> variables, byte[] input, List<String> arguments)
            throws IOException {
        var builder = new ProcessBuilder(
                        Stream.concat(Stream.of("git"), arguments.stream()).toList())
                .directory(directory.toFile())
                .redirectInput(
                        Files.write(Files.createTempFile("forge", ".in"), input).toFile());
        builder.environment().keySet().retainAll(Set.of("PATH"));
        builder.environment().put("GIT_CONFIG_NOSYSTEM", "1");
        builder.environment().putAll(variables);
        Process process = builder.start();
        Files.delete(builder.redirectInput().file().toPath());
        byte[] output = process.getInputStream().readAllBytes();
        String errors = new String(process.getErrorStream().readAllBytes(), UTF_8);
        if (process.onExit().join().exitValue() != 0 && output.length == 0) {
            throw new IOException("git " + arguments + " failed: " + errors);
        }
        return output;
    }
}
