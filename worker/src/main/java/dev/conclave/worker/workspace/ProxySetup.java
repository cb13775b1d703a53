package dev.conclave.worker.workspace;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.conclave.worker.agent.FileNames;
import dev.conclave.worker.json.WorkerJson;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;

/** Points the usual tools at the relay. Most obey the proxy variables; the rest is for those that do not. */
final class ProxySetup {
    private static final String JAVA_DIRECT = "localhost|127.*|[::1]|0.0.0.0|sandbox";

    /** The last is the host name of a sandbox. */
    private static final String DIRECT = "localhost,127.0.0.1,::1,0.0.0.0,sandbox";

    private ProxySetup() {}

    /** Adds to the agent's variables, and writes the files that they name. */
    static void apply(Map<String, String> environment, int port, Path state) throws IOException {
        for (String name : List.of("http_proxy", "https_proxy", "HTTP_PROXY", "HTTPS_PROXY")) {
            environment.put(name, "http://127.0.0.1:" + port);
        }
        for (String name : List.of("no_proxy", "NO_PROXY")) {
            environment.put(name, DIRECT);
        }
        Path folder = Files.createDirectories(state.resolve("tools"));
        node(environment, folder);
        apt(environment, folder);
        String home = environment.get("HOME");
        if (home != null) {
            java(environment, port, home);
        }
    }

    private static void node(Map<String, String> environment, Path folder) throws IOException {
        Path preload = folder.resolve("node-through-proxy.cjs");
        Files.write(preload, resource("node-through-proxy.cjs").getBytes(UTF_8));
        prepend(environment, "NODE_OPTIONS", "--require=" + WorkerJson.write(FileNames.text(preload)));
    }

    /** Without capabilities root can neither become apt's own user nor write to that user's folders. */
    private static void apt(Map<String, String> environment, Path folder) throws IOException {
        Path apt = folder.resolve("apt");
        Files.createDirectories(apt.resolve("lists/partial"));
        Files.createDirectories(apt.resolve("cache/archives/partial"));
        Path settings = apt.resolve("apt.conf");
        Files.writeString(settings, resource("apt.conf").replace("@FOLDER@", FileNames.text(apt)));
        environment.putIfAbsent("APT_CONFIG", FileNames.text(settings));
        environment.putIfAbsent("DEBIAN_FRONTEND", "noninteractive");
    }

    /** Java reads no proxy variable, and takes its home from the password file, where the agent may not be. */
    private static void java(Map<String, String> environment, int port, String home) throws IOException {
        var options = new StringJoiner(" ");
        var properties = new StringBuilder();
        for (String setting : List.of(
                "http.proxyHost=127.0.0.1",
                "http.proxyPort=" + port,
                "https.proxyHost=127.0.0.1",
                "https.proxyPort=" + port)) {
            options.add("-D" + setting);
            properties.append("systemProp.").append(setting).append('\n');
        }
        prepend(environment, "GRADLE_OPTS", options.toString());
        // Every JVM reads this one, and says so on standard error. An empty value in the agent's env declines it.
        if (!environment.remove("JAVA_TOOL_OPTIONS", "")) {
            prepend(environment, "JAVA_TOOL_OPTIONS", options + " -Dhttp.nonProxyHosts=" + JAVA_DIRECT);
        }
        // Maven's script splits its options at every space, quoted or not.
        if (!home.contains(" ")) {
            options.add("-Duser.home=" + home);
        }
        prepend(environment, "MAVEN_OPTS", options + " -Daether.connector.http.useSystemProperties=true");
        environment.putIfAbsent("GRADLE_USER_HOME", home + "/.gradle");
        offer(FileNames.of(home + "/.gradle/gradle.properties"), properties.toString());
        offer(
                FileNames.of(home + "/.m2/settings.xml"),
                resource("settings.xml")
                        .replace("@PORT@", Integer.toString(port))
                        .replace("@DIRECT@", JAVA_DIRECT));
    }

    private static void offer(Path file, String content) {
        try {
            Files.createDirectories(requireNonNull(file.getParent()));
            Files.writeString(file, content, StandardOpenOption.CREATE_NEW);
        } catch (IOException e) {
            // The operator has mounted a file or a read-only folder there. The options still name the proxy.
        }
    }

    /** What the image or the user has set comes last, and so wins. */
    private static void prepend(Map<String, String> environment, String name, String options) {
        String given = environment.get(name);
        environment.put(name, given == null ? options : options + " " + given);
    }

    private static String resource(String name) throws IOException {
        try (InputStream content = ProxySetup.class.getResourceAsStream(name)) {
            return new String(requireNonNull(content, name).readAllBytes(), UTF_8);
        }
    }
}
