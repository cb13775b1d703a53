package dev.conclave.runapi.webhooks;

import dev.conclave.kit.loop.BackgroundLoop;
import dev.conclave.scheduler.notifications.WebhookQueue;
import java.io.IOException;
import java.io.InputStream;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.security.GeneralSecurityException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.util.function.SingletonSupplier;

/**
 * Delivers each message at least once. Any number of instances may do so at once. Each webhook has a few requests
 * under way at most, so one that hangs holds up no other.
 */
public final class WebhookSender extends BackgroundLoop {
    private static final Logger LOG = LoggerFactory.getLogger(WebhookSender.class);

    private static final int AT_ONCE = 8;
    private static final Duration TIME_OUT = Duration.ofSeconds(15);
    private static final Duration LEASE = Duration.ofSeconds(20);
    private static final Duration LONGEST_PAUSE = Duration.ofHours(1);
    private static final Duration GIVE_UP = Duration.ofDays(3);
    private static final int GONE = 410;

    private final WebhookQueue queue;
    private final Clock clock;
    private final Map<String, Semaphore> room = new HashMap<>();
    private final Supplier<HttpClient> client = SingletonSupplier.of(
            () -> HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build())::obtain;

    private volatile Map<String, Webhook> webhooks;
    private Instant nextSweep = Instant.EPOCH;

    public WebhookSender(Map<String, Webhook> webhooks, WebhookQueue queue, Clock clock) {
        super("webhooks", Duration.ofMillis(500), Duration.ofSeconds(2));
        this.webhooks = webhooks;
        this.queue = queue;
        this.clock = clock;
    }

    public void replaceWebhooks(Map<String, Webhook> fresh) {
        webhooks = fresh;
    }

    /** It doubles from a second, with a random part so that many messages do not come back together. */
    static Duration pauseAfter(int tries, Optional<String> retryAfter, double random) {
        long own = Math.min(1000L << Math.min(tries - 1, 20), LONGEST_PAUSE.toMillis());
        long asked = retryAfter
                        .filter(seconds -> seconds.matches("[0-9]{1,9}"))
                        .map(Long::parseLong)
                        .orElse(0L)
                * 1000;
        return Duration.ofMillis(
                Math.max(Math.round(own * (1 + random / 4)), Math.min(asked, LONGEST_PAUSE.toMillis())));
    }

    @Override
    protected void pass() {
        webhooks.forEach((name, webhook) -> {
            Semaphore free = room.computeIfAbsent(name, _ -> new Semaphore(AT_ONCE));
            for (WebhookQueue.Due message : queue.claim(name, free.availablePermits(), LEASE)) {
                free.acquireUninterruptibly();
                Thread.startVirtualThread(() -> {
                    try {
                        deliver(webhook, message);
                    } catch (RuntimeException | InterruptedException e) {
                        LOG.atDebug().setCause(e).log("The message is due again when its lease ends");
                    } finally {
                        free.release();
                        wake();
                    }
                });
            }
        });
        if (clock.instant().isAfter(nextSweep)) {
            queue.forgetOld();
            nextSweep = clock.instant().plus(LONGEST_PAUSE);
        }
    }

    @Override
    protected void warn(Exception cause, int inARow) {
        LOG.atWarn().addKeyValue("cause", cause.toString()).log("Webhooks wait for the database");
    }

    private void deliver(Webhook webhook, WebhookQueue.Due message) throws InterruptedException {
        if (!webhook.events().contains(message.type())) {
            queue.close(message);
            return;
        }
        try {
            HttpRequest request = webhook.request(message.id(), clock.instant(), message.payload())
                    .timeout(TIME_OUT)
                    .build();
            HttpResponse<InputStream> reply = client.get().send(request, HttpResponse.BodyHandlers.ofInputStream());
            reply.body().close();
            if (reply.statusCode() / 100 == 2) {
                queue.close(message);
            } else {
                failed(
                        message,
                        "It answered " + reply.statusCode(),
                        reply.statusCode() == GONE,
                        reply.headers().firstValue("Retry-After"));
            }
        } catch (IOException | GeneralSecurityException e) {
            failed(message, e.toString(), false, Optional.empty());
        }
    }

    private void failed(WebhookQueue.Due message, String cause, boolean forGood, Optional<String> retryAfter) {
        boolean givesUp = forGood || clock.instant().isAfter(message.createdAt().plus(GIVE_UP));
        if (givesUp) {
            queue.close(message);
        } else {
            queue.retry(
                    message,
                    pauseAfter(
                            message.tries(),
                            retryAfter,
                            ThreadLocalRandom.current().nextDouble()));
        }
        if (givesUp || Integer.bitCount(message.tries()) == 1) {
            LOG.atWarn()
                    .addKeyValue("webhook", message.webhook())
                    .addKeyValue("message_id", message.id())
                    .addKeyValue("tries", message.tries())
                    .addKeyValue("cause", cause)
                    .log(
                            givesUp
                                    ? "Gave up a webhook's message"
                                    : "A webhook did not take a message, which will be sent again");
        }
    }
}
