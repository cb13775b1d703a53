package dev.conclave.scheduler.cluster;

import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodySubscribers;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A call to another instance that lasts only as long as that one's heartbeats. A machine that vanishes closes no
 * connection, and no time-out fits both a live stream and a verification of the whole trail.
 */
public final class HeartbeatBoundCall {
    private static final Logger LOG = LoggerFactory.getLogger(HeartbeatBoundCall.class);
    private static final long CHECK_SECONDS = 2;

    private final CountDownLatch closed = new CountDownLatch(1);
    private final CompletableFuture<HttpResponse<InputStream>> answer;

    private HeartbeatBoundCall(HttpClient client, HttpRequest request) {
        answer = client.sendAsync(
                request, _ -> BodySubscribers.mapping(BodySubscribers.ofInputStream(), this::noticingClose));
    }

    /** The caller closes the body. Once the instance has gone, the wait for the answer fails, or the next read does. */
    public static HttpResponse<InputStream> send(HttpClient client, HttpRequest request, ClusterView cluster)
            throws IOException, InterruptedException {
        var call = new HeartbeatBoundCall(client, request);
        Thread.ofVirtual().name("lifeline").start(() -> call.watch(() -> hasGone(request, cluster)));
        try {
            return call.answer.get();
        } catch (ExecutionException | CancellationException e) {
            throw new IOException("No answer from " + request.uri().getAuthority(), e);
        } catch (InterruptedException e) {
            call.abandon();
            throw e;
        }
    }

    /** While the broker is away nobody is heard, which says nothing of them. */
    private static boolean hasGone(HttpRequest request, ClusterView cluster) {
        return cluster.heardAll()
                && cluster.live().stream()
                        .noneMatch(beat -> beat.getUrl() != null
                                && beat.getUrl().contains("//" + request.uri().getAuthority()));
    }

    private void watch(BooleanSupplier gone) {
        try {
            while (!closed.await(CHECK_SECONDS, TimeUnit.SECONDS) && !answer.isCompletedExceptionally()) {
                if (gone.getAsBoolean()) {
                    abandon();
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void abandon() {
        answer.cancel(true);
        if (!answer.isCompletedExceptionally()) {
            try {
                answer.join().body().close();
            } catch (IOException e) {
                LOG.debug("Could not close the answer of an instance that has gone", e);
            }
        }
    }

    private InputStream noticingClose(InputStream body) {
        return new FilterInputStream(body) {
            @Override
            public void close() throws IOException {
                closed.countDown();
                super.close();
            }
        };
    }
}
