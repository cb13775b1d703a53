package dev.conclave.sandbox.docker;

import com.github.dockerjava.transport.DockerHttpClient;
import dev.conclave.sandbox.backend.SandboxException;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.regex.Pattern;

/**
 * Gives up on an engine that takes a call and never begins its answer. The transport's own time-out would also end the
 * streams that are silent for as long as a container runs.
 *
 * @param patience for a question. A change, such as a start or a removal, gets three times as long
 */
record BoundedCalls(DockerHttpClient transport, Duration patience) implements DockerHttpClient {
    static final Duration USUAL_PATIENCE = Duration.ofSeconds(20);

    /** Some engines answer these only with their first news, or after going through every file. */
    private static final Pattern OPEN_ENDED =
            Pattern.compile("[^?]*/(?:wait|build|commit|images/create|exec/\\w+/start)(?:\\?.*)?|.*[?&]size=true.*");

    @Override
    public Response execute(Request request) {
        if (OPEN_ENDED.matcher(request.path()).matches()) {
            return transport.execute(request);
        }
        Duration limit = request.method().equals("GET") ? patience : patience.multipliedBy(3);
        var answer = new CompletableFuture<Response>();
        Thread call = Thread.ofVirtual().name("engine-call").start(() -> complete(answer, request));
        try {
            return answer.get(limit.toMillis(), TimeUnit.MILLISECONDS);
        } catch (ExecutionException e) {
            throw e.getCause() instanceof RuntimeException refusal ? refusal : new IllegalStateException(e);
        } catch (TimeoutException e) {
            abandon(answer, call);
            throw new SandboxException("the container engine gave no answer in " + limit.toSeconds() + " s", e);
        } catch (InterruptedException e) {
            abandon(answer, call);
            Thread.currentThread().interrupt();
            throw new SandboxException("the call to the container engine was interrupted", e);
        }
    }

    @Override
    public void close() throws IOException {
        transport.close();
    }

    private void complete(CompletableFuture<Response> answer, Request request) {
        try {
            answer.complete(transport.execute(request));
        } catch (RuntimeException e) {
            answer.completeExceptionally(e);
        }
    }

    /** The interrupt closes the call's socket, unless the answer comes first. */
    private static void abandon(CompletableFuture<Response> answer, Thread call) {
        var _ = answer.thenAccept(Response::close);
        call.interrupt();
    }
}
