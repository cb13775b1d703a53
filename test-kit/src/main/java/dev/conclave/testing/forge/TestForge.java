package dev.conclave.testing.forge;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The upstream of a test. Every repository is private: it takes {@link #TOKEN}, or a token of the GitHub App. */
public final class TestForge implements AutoCloseable {
    /** The personal token that opens every repository. */
    public static final String TOKEN = "ghp_test0personal0token0123456789";

    private static final Pattern GIT = Pattern.compile("/([^/]+/.+?)\\.git(/.*)");

    private final Path root;
    private final HttpServer server;
    private final HttpServer storage;
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final Map<String, HostedRepository> repositories = new ConcurrentHashMap<>();
    private final List<ForgeRequest> requests = new CopyOnWriteArrayList<>();
    private final Map<String, Runnable> interruptions = new ConcurrentHashMap<>();
    private final Set<String> unanswered = ConcurrentHashMap.newKeySet();
    private final Set<String> limited = ConcurrentHashMap.newKeySet();
    private final TestApp app = new TestApp();
    private final GitHubMock github;

    private TestForge(Path root, HttpServer server, HttpServer storage) {
        this.root = root;
        this.storage = storage;
        this.server = server;
        github = new GitHubMock(url(), repositories, app);
    }

    /** Starts one that keeps its repositories in the folder. */
    public static TestForge start(Path folder) throws IOException {
        var loopback = new InetSocketAddress(InetAddress.ofLiteral("127.0.0.1"), 0);
        var forge = new TestForge(
                Files.createDirectories(folder), HttpServer.create(loopback, 256), HttpServer.create(loopback, 256));
        for (HttpServer server : List.of(forge.server, forge.storage)) {
            server.createContext("/", forge::serve);
            server.setExecutor(forge.threads);
            server.start();
        }
        return forge;
    }

    /** The value for {@code git.url}. The API is under {@code /api/v3}, where the gateway looks by default. */
    public String url() {
        return "http://127.0.0.1:" + server.getAddress().getPort();
    }

    /** A {@code git} section that uses the personal token, under the name {@code personal}, for every repository. */
    public String configuration() {
        return """
                git:
                  url: %s
                  auth: {personal: {type: pat, token: %s}}
                  repo_auth: {"*/*": personal}
                """.formatted(url(), TOKEN);
    }

    /** Makes an empty repository {@code OWNER/NAME}, or {@code GROUP/SUBGROUP/NAME}. */
    public HostedRepository create(String name, String defaultBranch) {
        var repository = new HostedRepository(name, root.resolve(name + ".git"), defaultBranch);
        repositories.put(name, repository);
        return repository;
    }

    /** From now on the API redirects what is asked under that name. */
    public void rename(String formerName) {
        github.formerNames.add(formerName);
    }

    public TestApp app() {
        return app;
    }

    /** Has the action run once, just before the next request with that end of its path is served. */
    public void beforeNext(String pathEnd, Runnable action) {
        interruptions.put(pathEnd, action);
    }

    /** Carries out the next request with that end of its path, and then closes the connection without an answer. */
    public void dropNextAnswer(String pathEnd) {
        unanswered.add(pathEnd);
    }

    /** Answers the next request with that end of its path as GitHub does past a rate limit. */
    public void limitNext(String pathEnd) {
        limited.add(pathEnd);
    }

    /** All that it was asked, refused or not. */
    public List<ForgeRequest> requests() {
        return List.copyOf(requests);
    }

    /** How often a fetch of the repository was begun. */
    public long fetchesOf(String name) {
        String start = "/" + name + ".git/info/refs?service=git-upload-pack";
        return requests.stream()
                .filter(request -> request.target().equals(start))
                .count();
    }

    @Override
    public void close() {
        server.stop(0);
        storage.stop(0);
        threads.shutdownNow();
    }

    private void serve(HttpExchange exchange) throws IOException {
        try (exchange) {
            ForgeRequest request = ForgeRequest.of(exchange);
            requests.add(request);
            interruptions.forEach((pathEnd, action) -> {
                if (request.path().endsWith(pathEnd) && interruptions.remove(pathEnd, action)) {
                    action.run();
                }
            });
            Response response = answer(request);
            if (!unanswered.removeIf(request.path()::endsWith)) {
                response.send(exchange);
            }
        }
    }

    private Response answer(ForgeRequest request) throws IOException {
        Matcher git = GIT.matcher(request.path());
        if (limited.removeIf(request.path()::endsWith)) {
            return Response.message(403, "You have exceeded a secondary rate limit.")
                    .with("Retry-After", "1");
        }
        if (request.path().startsWith("/lfs-objects/")) {
            return LfsStore.redirect(
                    request, "http://127.0.0.1:" + storage.getAddress().getPort());
        }
        if (request.path().startsWith("/storage/")) {
            return LfsStore.download(request, repositories.values());
        }
        if (!git.matches()) {
            return github.answer(request);
        }
        if (!app.knows(request.token())) {
            return Response.message(401, "Bad credentials").with("WWW-Authenticate", "Basic realm=\"forge\"");
        }
        HostedRepository repository = repositories.get(git.group(1));
        if (repository == null || !app.opens(request.token(), repository.name())) {
            return Response.message(404, "Repository not found");
        }
        return git.group(2).equals("/info/lfs/objects/batch")
                ? LfsStore.batch(request, repository, url())
                : HttpBackend.answer(request, root);
    }
}
