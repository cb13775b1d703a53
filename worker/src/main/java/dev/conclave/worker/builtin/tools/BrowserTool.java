package dev.conclave.worker.builtin.tools;

import dev.conclave.worker.agent.AgentMessage;
import dev.conclave.worker.agent.Session;
import dev.conclave.worker.json.JsonFields;
import dev.conclave.worker.json.WorkerJson;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Base64;
import org.jspecify.annotations.Nullable;

/** One Chromium for the agent, started by its first call. Its results are JSON, so the audit trail can be queried. */
final class BrowserTool implements Tool {
    private static final int USUAL_SECONDS = 20;
    private static final int MOST_SECONDS = 120;

    /** For Chromium to start, and for reading a page whose scripts keep it busy. */
    private static final Duration ALLOWANCE = Duration.ofSeconds(40);

    private final Session session;
    private final BrowserProcess.Programs programs;
    private final ActionRateLimit pace = new ActionRateLimit(10, Duration.ofSeconds(5));
    private @Nullable BrowserProcess process;
    private int screenshots;

    BrowserTool(Session session) {
        this.session = session;
        programs = BrowserProcess.Programs.find(session);
    }

    @Override
    public String summary(JsonFields arguments) {
        return ToolArguments.summary(arguments, "action", "url", "selector");
    }

    @Override
    public ToolResult run(ToolArguments arguments) throws ToolException, IOException, InterruptedException {
        int seconds = arguments.number("timeout_seconds", 1, MOST_SECONDS, USUAL_SECONDS);
        JsonFields request = requestFor(arguments).with("timeout", new BigDecimal(seconds * 1000L));
        Thread.sleep(pace.admit(System.nanoTime()));
        if (process == null) {
            process = BrowserProcess.start(programs, session);
        }
        try {
            JsonFields reply = process.ask(request, ALLOWANCE.plusSeconds(seconds));
            boolean failed = reply.get("error") != null;
            return new ToolResult(
                    WorkerJson.write(reply),
                    failed,
                    null,
                    !failed && request.get("file") instanceof String file ? attached(Path.of(file)) : null);
        } catch (IOException e) {
            close();
            throw new ToolException("The browser was closed, and 'open' will start a new one. " + e.getMessage());
        }
    }

    @Override
    public void close() {
        if (process != null) {
            process.end();
            process = null;
        }
    }

    private JsonFields requestFor(ToolArguments arguments) throws ToolException {
        String action = arguments.text("action");
        JsonFields request = JsonFields.EMPTY.with("action", action);
        return switch (action) {
            case "open" -> request.with("url", webAddress(arguments.text("url")));
            case "read" -> request.with("offset", new BigDecimal(arguments.offset()));
            case "click" -> request.with("selector", arguments.text("selector"));
            case "fill" -> request.with("selector", arguments.text("selector")).with("value", arguments.text("value"));
            case "screenshot" ->
                request.with(
                        "file", session.environment().get("CONCLAVE_OUT") + "/screenshot-" + ++screenshots + ".png");
            default ->
                throw new ToolException(
                        "There is no action '" + action + "'. Use open, read, click, fill or screenshot.");
        };
    }

    private static AgentMessage.Attachment attached(Path file) throws IOException {
        return new AgentMessage.Attachment(
                file.getFileName().toString(), Base64.getEncoder().encodeToString(Files.readAllBytes(file)));
    }

    /** With any other scheme the browser would show files outside the workspace, or its own settings. */
    private static String webAddress(String url) throws ToolException {
        if (!url.matches("(?is)https?://.*")) {
            throw new ToolException("The url must start with http:// or https://.");
        }
        return url;
    }
}
