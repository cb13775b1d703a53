package dev.conclave.worker.forge;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.conclave.worker.agent.FileNames;
import dev.conclave.worker.agent.Timing;
import dev.conclave.worker.agent.WorkerEnvironment;
import dev.conclave.worker.json.WorkerJson;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/**
 * The forge as a sandbox sees it. It keeps its own host name, but is spoken to in plain HTTP through the relay, so that
 * the gateway can read each request and add the credential.
 *
 * <p>The settings are files, because some agent CLIs hide variables with KEY or TOKEN in their names from commands.
 */
public final class ForgeAccess implements Closeable {
    private static final String LFS_FILTER = """
            [filter "lfs"]
            \tclean = git-lfs clean -- %f
            \tsmudge = git-lfs smudge -- %f
            \tprocess = git-lfs filter-process
            \trequired = true
            """;

    private final String host;
    private final int port;
    private final Path ghFolder;
    private final GhSocket socket;

    private ForgeAccess(String host, int port, Path ghFolder, GhSocket socket) {
        this.host = host;
        this.port = port;
        this.ghFolder = ghFolder;
        this.socket = socket;
    }

    /**
     * Asks the gateway how the forge is addressed, and writes the settings of git and gh. Close it once the agent ends.
     *
     * @param port where the relay already listens
     */
    public static ForgeAccess open(WorkerEnvironment sandbox, int port, Timing timing)
            throws IOException, InterruptedException {
        List<String> setup = OutageRetry.outlast(timing, _ -> true, () -> askGateway(port));
        String host = setup.getFirst();
        configureGit(sandbox.inherited(), host, setup.subList(1, setup.size()));
        Path ghFolder = Files.createDirectories(sandbox.state().resolve("gh"));
        GhSocket socket = GhSocket.open(ghFolder, port);
        Files.writeString(
                ghFolder.resolve("config.yml"),
                "version: \"1\"\nprompt: disabled\nhttp_unix_socket: " + WorkerJson.write(FileNames.text(socket.path()))
                        + "\n");
        Files.writeString(
                ghFolder.resolve("hosts.yml"), host + ":\n  user: conclave\n  oauth_token: conclave-placeholder\n");
        return new ForgeAccess(host, port, ghFolder, socket);
    }

    /** What a process needs beside {@code HOME} and the proxy variables. */
    public Map<String, String> environment() {
        return Map.of(
                "GH_HOST",
                host,
                "GH_CONFIG_DIR",
                FileNames.text(ghFolder),
                "GH_NO_UPDATE_NOTIFIER",
                "1",
                "GIT_TERMINAL_PROMPT",
                "0");
    }

    /** The remote for {@code OWNER/NAME}. */
    public String remoteUrl(String repository) {
        return "http://" + host + "/" + repository + ".git";
    }

    /** The base of GitHub's REST API for a client other than gh. It needs no proxy and no token. */
    public String apiUrl() {
        return "http://127.0.0.1:" + port + "/github";
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }

    /** The host, and then a line for each other way to write an address on the forge: its start, and ours. */
    private static List<String> askGateway(int port) throws IOException {
        try (var relay = new Socket(InetAddress.ofLiteral("127.0.0.1"), port)) {
            relay.getOutputStream().write("GET /git/setup HTTP/1.0\r\n\r\n".getBytes(UTF_8));
            String[] reply = new String(relay.getInputStream().readAllBytes(), UTF_8).split("\r\n\r\n", 2);
            if (reply.length < 2 || !reply[0].startsWith("HTTP/1.1 200") || reply[1].isBlank()) {
                throw new IOException("The gateway did not say how to reach the forge: " + reply[reply.length - 1]);
            }
            return reply[1].lines().toList();
        }
    }

    /** Git reads this file as well as {@code ~/.gitconfig}, which stays the user's. */
    private static void configureGit(Map<String, String> environment, String host, List<String> aliases)
            throws IOException {
        var settings = new StringBuilder("[lfs \"http://" + host + "/\"]\n\tlocksverify = false\n");
        for (String alias : aliases) {
            int space = alias.indexOf(' ');
            settings.append("[url \"" + alias.substring(space + 1) + "\"]\n");
            settings.append("\tinsteadOf = " + alias.substring(0, space) + "\n");
        }
        if (hasLfs(environment)) {
            settings.append(LFS_FILTER);
        }
        String base = environment.getOrDefault("XDG_CONFIG_HOME", "");
        Path folder = FileNames.of((base.isEmpty() ? environment.get("HOME") + "/.config" : base) + "/git");
        Path file = Files.createDirectories(folder).resolve("config");
        String before = Files.exists(file) ? Files.readString(file) : "";
        if (!before.contains(settings)) {
            Files.writeString(file, before + "\n" + settings);
        }
    }

    private static boolean hasLfs(Map<String, String> environment) {
        for (String folder : environment.getOrDefault("PATH", "").split(":", -1)) {
            if (!folder.isEmpty() && Files.isExecutable(FileNames.of(folder + "/git-lfs"))) {
                return true;
            }
        }
        return false;
    }
}
