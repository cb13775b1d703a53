package dev.conclave.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.testing.TestTools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A real terminal with the user's own shell in it, on a tmux server of its own. */
final class Tmux implements AutoCloseable {
    private final Installation user;
    private final Path socket;

    Tmux(Installation user, Path directory) throws IOException {
        this(user, directory, "bash --norc");
    }

    Tmux(Installation user, Path directory, String shell) throws IOException {
        this.user = user;
        socket = Files.createTempDirectory(user.folder(), "tmux").resolve("s");
        tmux("new-session", "-d", "-x", "100", "-y", "40", "-c", directory.toString(), "PS1='host> ' exec " + shell);
        await("host>");
    }

    void type(String line) {
        tmux("send-keys", "-l", "--", line, ";", "send-keys", "Enter");
    }

    /** Each is the name of a key, such as {@code C-c}, or else text. */
    void press(String... keys) {
        var line = new ArrayList<>(List.of("send-keys"));
        line.addAll(List.of(keys));
        tmux(line.toArray(String[]::new));
    }

    void resize(int rows, int columns) {
        tmux("resize-window", "-y", Integer.toString(rows), "-x", Integer.toString(columns));
    }

    /** All that has been shown. */
    String screen() {
        return tmux("capture-pane", "-p", "-J", "-S", "-").stripTrailing();
    }

    /** Waits for the pattern, and gives its first group if it has one. */
    String await(String regex) {
        Pattern pattern = Pattern.compile(regex, Pattern.MULTILINE);
        Waiting.patiently().untilAsserted(() -> assertThat(screen()).containsPattern(pattern));
        Matcher found = pattern.matcher(screen());
        return found.find() && found.groupCount() > 0 ? found.group(1) : "";
    }

    /** The program that the user's shell has started. */
    ProcessHandle foreground() {
        long shell = Long.parseLong(tmux("display-message", "-p", "#{pane_pid}").strip());
        return ProcessHandle.of(shell).orElseThrow().children().findFirst().orElseThrow();
    }

    @Override
    public void close() {
        tmux("kill-server");
    }

    private String tmux(String... arguments) {
        var line = new ArrayList<>(List.of("tmux", "-u", "-f", "/dev/null", "-S", socket.toString()));
        line.addAll(List.of(arguments));
        var environment = new HashMap<>(user.environment());
        environment.put("PATH", TestTools.checkout().resolve("bin") + ":" + environment.get("PATH"));
        environment.put("SHELL", "/bin/sh");
        environment.put("LANG", "C.UTF-8");
        return new Command(line, environment, user.folder()).await().succeeded().out();
    }
}
