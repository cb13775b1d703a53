package dev.conclave.gateway.git.mirror;

import dev.conclave.gateway.git.ForgeClient;
import dev.conclave.gateway.git.RepositoryAccess;
import dev.conclave.gateway.git.RepositoryName;
import dev.conclave.gateway.http.ConnectionScope;
import dev.conclave.gateway.http.Refusal;
import dev.conclave.gateway.upstream.UpstreamReply;
import dev.conclave.gateway.upstream.UpstreamRequest;
import java.io.IOException;
import java.net.Proxy;
import java.net.URISyntaxException;
import java.net.URL;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.eclipse.jgit.lib.Repository;
import org.eclipse.jgit.transport.Transport;
import org.eclipse.jgit.transport.TransportHttp;
import org.eclipse.jgit.transport.URIish;
import org.eclipse.jgit.transport.http.HttpConnection;
import org.eclipse.jgit.transport.http.HttpConnectionFactory;
import org.jspecify.annotations.Nullable;

/** A repository on the forge, for the length of one fetch or push. */
final class RemoteRepository implements HttpConnectionFactory {
    /** A fetch or a push. */
    interface Work<T> {
        T on(Transport transport) throws IOException;
    }

    private final ForgeClient forge;
    private final RepositoryName name;
    private final RepositoryAccess access;
    private final ConnectionScope scope;
    private final Path scratch;
    private final List<JGitRequest> requests = new ArrayList<>();
    private Runnable beforePush = () -> {};
    private @Nullable IOException failedPush;
    private @Nullable Refusal refusal;

    RemoteRepository(ForgeClient forge, RepositoryName name, ConnectionScope scope, Path scratch) throws Refusal {
        this.forge = forge;
        this.name = name;
        this.scope = scope;
        this.scratch = scratch;
        access = forge.accessTo(name, scope);
    }

    /** A push is posted after JGit has compared it with the refs that the forge lists. */
    void beforePush(Runnable action) {
        beforePush = action;
    }

    <T> T run(Repository local, Work<T> work) throws IOException, Refusal {
        try (var transport = (TransportHttp)
                Transport.open(local, new URIish(forge.settings().gitUrl(name).toString()))) {
            transport.setHttpConnectionFactory(this);
            return work.on(transport);
        } catch (IOException | URISyntaxException e) {
            String cause = e.getCause() instanceof IOException inner ? inner.getMessage() : null;
            throw refusal == null
                    ? forge.explain(name, access, scope.explain(e) + (cause == null ? "" : ": " + cause))
                    : refusal;
        } finally {
            for (JGitRequest request : requests) {
                request.close();
            }
        }
    }

    String scrub(String text) {
        return access.scrubber().scrub(text);
    }

    @Override
    public HttpConnection create(URL url) {
        boolean isPush = url.getPath().endsWith("/git-receive-pack");
        requests.add(new JGitRequest(url, isPush ? this::sendPushOnce : this::send, scratch));
        return requests.getLast();
    }

    @Override
    public HttpConnection create(URL url, Proxy ignored) {
        return create(url);
    }

    /** JGit would post a push again whose answer was lost, and take the forge's "it exists" for the answer. */
    private UpstreamReply sendPushOnce(UpstreamRequest request) throws IOException {
        if (failedPush != null) {
            throw failedPush;
        }
        beforePush.run();
        try {
            return send(request);
        } catch (IOException e) {
            failedPush = e;
            throw e;
        }
    }

    /** Any other status ends the work, so that JGit follows no redirect with the credential. */
    private UpstreamReply send(UpstreamRequest request) throws IOException {
        var headers = new ArrayList<>(request.headers());
        headers.addAll(access.gitHeaders());
        UpstreamReply reply = forge.send(
                new UpstreamRequest(request.method(), request.url(), headers, request.body(), request.length()), scope);
        refusal = null;
        if (reply.status() != 200) {
            try (reply) {
                refusal = forge.explain(name, reply);
            }
            throw new IOException("Status " + reply.status());
        }
        return reply;
    }
}
