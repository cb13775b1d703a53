package dev.conclave.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A client of one Conclave server. It is safe to share between threads, and holds nothing that needs closing.
 *
 * {@snippet :
 * var client = new ConclaveClient(URI.create("http://127.0.0.1:7070"), token);
 * Run run = client.submit(Files.readAllBytes(Path.of("review.yaml")));
 * Result result = client.awaitEnd(run.id()).result();
 * }
 *
 * <p>A call throws {@link ProblemException} when the server refuses it, and {@link ConnectionException} when there is
 * no answer. Only the calls that wait, {@link #awaitEnd} and {@link #events}, try again by themselves.
 */
public final class ConclaveClient {
    private static final Duration LONG_POLL = Duration.ofSeconds(30);
    private static final Duration HEALTH_PATIENCE = Duration.ofSeconds(10);

    private final Http http;
    private final Duration patience;

    /**
     * A client whose waiting calls ride out a server that is away for up to a minute.
     *
     * @param server the URL of the server's root, without {@code /api/v1}
     * @throws IllegalArgumentException if the URL or the token is malformed
     */
    public ConclaveClient(URI server, @Nullable String token) {
        this(server, token, Http.PATIENCE);
    }

    /** A client whose waiting calls ride out a server that is away for up to {@code patience}. */
    public ConclaveClient(URI server, @Nullable String token, Duration patience) {
        this.http = new Http(server, token);
        this.patience = patience;
    }

    /** Whether the URL names this machine, judged without a look-up. Such a URL is never reached through a proxy. */
    public static boolean isLoopback(URI url) {
        return Http.isLoopback(url);
    }

    public URI server() {
        return http.server();
    }

    /** Whether the server could serve a run now. It throws only when there is no answer at all. */
    public boolean isHealthy() {
        try {
            http.open("/health", Map.of("Accept", "*/*"), HEALTH_PATIENCE).close();
            return true;
        } catch (ProblemException e) {
            return false;
        } catch (IOException e) {
            throw new ConnectionException(server(), e);
        }
    }

    public ServerStatus status() {
        return ServerStatus.from(get("/status"));
    }

    public BatchClient batches() {
        return new BatchClient(http);
    }

    public TokenClient tokens() {
        return new TokenClient(http);
    }

    /** Submits a run file, YAML or JSON, in any encoding. It returns once the run is durable. */
    public Run submit(byte[] runFile) {
        return Run.from(http.post("/runs", "application/octet-stream", runFile));
    }

    /** Uploads a git bundle, and gives the SHA-256 by which a run file names it as {@code repository.bundle}. */
    public String upload(Path bundle) throws IOException {
        return upload("/uploads", bundle);
    }

    /** Uploads any file, and gives the SHA-256 by which a run file names it among its {@code attachments}. */
    public String uploadAttachment(Path file) throws IOException {
        return upload("/uploads?kind=file", file);
    }

    private String upload(String route, Path file) throws IOException {
        try (InputStream content = Files.newInputStream(file)) {
            return http.post(route, "application/octet-stream", content, Files.size(file))
                    .text("sha256")
                    .orElse("");
        }
    }

    public Run run(String id) {
        return Run.from(get(runPath(id)));
    }

    /** The run as soon as it has ended, or as it stands after {@code wait}, which counts in whole seconds. */
    public Run run(String id, Duration wait) {
        return Run.from(http.get(runPath(id) + "?wait=" + wait.toSeconds(), wait.plus(Http.PATIENCE)));
    }

    /** Waits for as long as the run takes. */
    public Run awaitEnd(String id) {
        while (true) {
            Run run = Retry.within(patience, () -> run(id, LONG_POLL));
            if (run.hasEnded()) {
                return run;
            }
        }
    }

    /** One page of runs, newest first, with their long texts shortened. */
    public Page<Run> runs(RunQuery query) {
        return Page.from(get("/runs" + Http.query(query.parameters())), "runs", Run::from);
    }

    /** The runs of all pages, which are fetched as the stream is read. */
    public Stream<Run> allRuns(RunQuery query) {
        return runs(query).andFollowing(cursor -> runs(query.after(cursor)));
    }

    /** The events of a run from its start to its end, live. The caller closes the stream. */
    public EventStream events(String id) {
        return new EventStream(http, runPath(id) + "/events", patience);
    }

    /**
     * The events that the audit trail has now, oldest first. Pages are fetched as the stream is read.
     *
     * @param filters the parameters of {@code GET /audit/events}, such as {@code run_id}, {@code agent} and {@code type}
     */
    public Stream<Event> auditEvents(Map<String, String> filters) {
        return auditPage(filters).andFollowing(cursor -> {
            var next = new LinkedHashMap<>(filters);
            next.put("cursor", cursor);
            return auditPage(next);
        });
    }

    /** The content of an artifact. The caller closes the stream. */
    public InputStream artifact(String sha256) {
        return http.open("/artifacts/" + Http.encode(sha256), Map.of("Accept", "*/*"), Http.PATIENCE);
    }

    /** The sandbox of a live agent, for commands and a terminal. */
    public SandboxClient sandbox(String id, String agent) {
        return new SandboxClient(http, runPath(id) + "/agents/" + segment(agent, "an agent's name"));
    }

    /** Messages, approvals, follow-ups and retries of one run. */
    public SteeringClient steering(String id) {
        return new SteeringClient(http, id, runPath(id));
    }

    /** The hosts that agents wait for now, in all the runs that the token may see. */
    public List<Approval> approvals() {
        return get("/approvals").objects("approvals").stream()
                .map(Approval::from)
                .toList();
    }

    /** Asks for the run to be cancelled. It ends once its agents have been stopped. */
    public Run cancel(String id) {
        return Run.from(post(runPath(id) + "/cancel", JsonObject.empty()));
    }

    /** Stops the processes and the time-out clock of one agent, or with null of the whole run. */
    public Run pause(String id, @Nullable String agent) {
        return control(id, agent, "/pause");
    }

    /** Undoes {@link #pause}. */
    public Run resume(String id, @Nullable String agent) {
        return control(id, agent, "/resume");
    }

    /** Cuts one agent off and stops it. The rest of the run goes on. */
    public Run revoke(String id, String agent) {
        return control(id, agent, "/revoke");
    }

    /** Freezes one profile, or with null all of them, and gives the freezes that are then in force. */
    public List<Freeze> freeze(@Nullable String profile) {
        return Freeze.allIn(post("/admin/freeze", JsonObject.empty().withOptional("profile", profile)));
    }

    /** Lifts a freeze, and gives those that are still in force. */
    public List<Freeze> unfreeze(@Nullable String profile) {
        return Freeze.allIn(post("/admin/unfreeze", JsonObject.empty().withOptional("profile", profile)));
    }

    /** Drains the sandbox manager of a node, or with false undrains it, and gives the drains that are then in force. */
    public List<Drain> setDrained(String node, boolean drained) {
        String path = "/admin/managers/" + segment(node, "a node's name") + (drained ? "/drain" : "/undrain");
        return Drain.allIn(post(path, JsonObject.empty()));
    }

    private Page<Event> auditPage(Map<String, String> filters) {
        return Page.from(get("/audit/events" + Http.query(filters)), "events", Event::from);
    }

    private Run control(String id, @Nullable String agent, String action) {
        String target = runPath(id) + (agent == null ? "" : "/agents/" + segment(agent, "an agent's name"));
        return Run.from(post(target + action, JsonObject.empty()));
    }

    private JsonObject get(String path) {
        return http.get(path, Http.PATIENCE);
    }

    private JsonObject post(String path, JsonObject body) {
        return http.post(path, "application/json", body.toString().getBytes(UTF_8));
    }

    private static String runPath(String id) {
        return "/runs/" + segment(id, "a run's id");
    }

    /** These three survive encoding and would name another route. */
    private static String segment(String name, String what) {
        if (name.isEmpty() || name.equals(".") || name.equals("..")) {
            throw new IllegalArgumentException("'" + name + "' is not " + what);
        }
        return Http.encode(name);
    }
}
