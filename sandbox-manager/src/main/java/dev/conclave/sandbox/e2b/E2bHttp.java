package dev.conclave.sandbox.e2b;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.conclave.kit.text.Json;
import dev.conclave.kit.text.Texts;
import dev.conclave.sandbox.backend.SandboxException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;

/** HTTP to E2B, with every reply bounded in time and size. It follows no redirect, and costs nothing until it is used. */
final class E2bHttp implements AutoCloseable {
    private static final int TRIES = 4;
    private static final Duration FIRST_PAUSE = Duration.ofMillis(250);
    private static final long LONGEST_REPLY = 4 << 20;

    /** What is worth another try. */
    enum Retry {
        NEVER(Set.of()),
        /** For a request that must not take effect twice. */
        IF_NOT_DONE(Set.of(429, 503)),
        /** Also a request that got no reply. */
        ANY_PASSING_FAULT(Set.of(429, 500, 502, 503, 504));

        @SuppressWarnings("ImmutableEnumChecker")
        private final Set<Integer> statuses;

        Retry(Set<Integer> statuses) {
            this.statuses = statuses;
        }
    }

    private @Nullable HttpClient client;
    private boolean closed;

    /** {@code patience} is for each try, with all of its reply. */
    HttpResponse<byte[]> send(HttpRequest request, Duration patience, Retry retry) {
        try {
            for (int tried = 1; ; tried++) {
                CompletableFuture<HttpResponse<byte[]>> call = client().sendAsync(
                                request,
                                HttpResponse.BodyHandlers.limiting(
                                        HttpResponse.BodyHandlers.ofByteArray(), LONGEST_REPLY));
                try {
                    HttpResponse<byte[]> reply = call.get(patience.toMillis(), TimeUnit.MILLISECONDS);
                    if (tried == TRIES || !retry.statuses.contains(reply.statusCode())) {
                        return reply;
                    }
                } catch (ExecutionException | TimeoutException e) {
                    if (tried == TRIES || retry != Retry.ANY_PASSING_FAULT) {
                        String why = e instanceof TimeoutException
                                ? "no reply in " + patience.toSeconds() + " s"
                                : String.valueOf(e.getCause());
                        throw new SandboxException(
                                "E2B cannot be reached at " + request.uri().getAuthority() + ": " + why, e);
                    }
                } finally {
                    call.cancel(true);
                }
                Thread.sleep(FIRST_PAUSE.multipliedBy(1L << (tried - 1)));
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new SandboxException("A call to E2B was interrupted.", e);
        }
    }

    /** The status and E2B's words for it, without the secret that the request had. */
    static String complaint(HttpResponse<byte[]> reply, String secret) {
        String text = new String(reply.body(), UTF_8);
        try {
            text = Json.MAPPER.readTree(text).path("message").asString(text);
        } catch (JacksonException fromAProxy) {
            // Then the body is all that there is to show.
        }
        return reply.statusCode() + " "
                + Texts.shorten(text.replace(secret, "***").strip(), 300);
    }

    @Override
    public synchronized void close() {
        closed = true;
        if (client != null) {
            client.shutdownNow();
        }
    }

    private synchronized HttpClient client() {
        if (closed) {
            throw new SandboxException("The sandbox manager is stopping.");
        }
        if (client == null) {
            client =
                    HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
        }
        return client;
    }
}
