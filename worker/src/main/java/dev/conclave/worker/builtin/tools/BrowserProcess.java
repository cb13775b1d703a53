package dev.conclave.worker.builtin.tools;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.conclave.worker.agent.FileNames;
import dev.conclave.worker.agent.Session;
import dev.conclave.worker.agent.SetupException;
import dev.conclave.worker.builtin.gateway.Blocking;
import dev.conclave.worker.builtin.text.Clip;
import dev.conclave.worker.json.JsonFields;
import dev.conclave.worker.json.WorkerJson;
import dev.conclave.worker.process.ProgramLaunch;
import java.io.BufferedReader;
import java.io.EOFException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** The Node script {@code browser.cjs}, which answers each line of JSON with another. */
final class BrowserProcess {
    /** Chromium gets no proxy variable: its pages are given the proxy, and the rest of it is to reach nothing. */
    private static final Set<String> VARIABLES = Set.of("PATH", "HOME", "TMPDIR", "LANG", "TZ");

    record Programs(String node, String playwright, String chromium) {
        static Programs find(Session session) {
            return new Programs(
                    find(session, "node"),
                    find(session, "playwright-core"),
                    find(session, "chromium", "chromium-browser", "google-chrome"));
        }

        private static String find(Session session, String... names) {
            return Stream.of(names)
                    .flatMap(name -> new ProgramLaunch(List.of(name), session.environment(), "")
                            .findProgram(session.directory()).stream())
                    .findFirst()
                    .map(FileNames::text)
                    .orElseThrow(() -> new SetupException("The browser tool needs '" + names[0]
                            + "' on the sandbox's PATH. Use the image conclave-browser, which is built from"
                            + " infra/images/browser, or install node, chromium and the npm package playwright-core."));
        }
    }

    private final Process process;
    private final BufferedReader replies;
    private final Path errors;

    private BrowserProcess(Process process, Path errors) {
        this.process = process;
        this.errors = errors;
        replies = process.inputReader(UTF_8);
    }

    static BrowserProcess start(Programs programs, Session session) throws IOException {
        Path script = Files.writeString(session.scratch().resolve("browser.cjs"), Toolbox.resource("browser.cjs"));
        Path errors = session.scratch().resolve("browser.log");
        var builder = new ProcessBuilder(
                programs.node(), script.toString(), programs.playwright(), programs.chromium(), session.gateway());
        builder.environment().clear();
        builder.environment().putAll(session.environment());
        builder.environment().keySet().retainAll(VARIABLES);
        return new BrowserProcess(builder.redirectError(errors.toFile()).start(), errors);
    }

    JsonFields ask(JsonFields request, Duration limit) throws IOException, InterruptedException {
        return Blocking.call(limit, () -> {
            process.getOutputStream().write((WorkerJson.write(request) + "\n").getBytes(UTF_8));
            process.getOutputStream().flush();
            String line = replies.readLine();
            if (line == null) {
                throw new EOFException(Clip.middle(new String(Files.readAllBytes(errors), UTF_8), 2000));
            }
            return JsonFields.of(WorkerJson.parse(line).orElse(null));
        });
    }

    /** Nothing in the browser's profile is to be kept, so it is not asked to close. */
    void end() {
        List<ProcessHandle> descendants = process.descendants().toList();
        process.toHandle().destroyForcibly();
        descendants.forEach(ProcessHandle::destroyForcibly);
    }
}
