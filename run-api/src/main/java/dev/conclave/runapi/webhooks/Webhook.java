package dev.conclave.runapi.webhooks;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.conclave.kit.document.Value;
import dev.conclave.kit.hosts.HttpUrls;
import dev.conclave.runapi.agents.NameRule;
import dev.conclave.scheduler.notifications.WebhookQueue;
import java.net.URI;
import java.net.http.HttpRequest;
import java.security.GeneralSecurityException;
import java.time.Instant;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import javax.crypto.Mac;
import javax.crypto.SecretKey;
import javax.crypto.spec.SecretKeySpec;

/** One entry of the configuration's {@code webhooks}. It signs as the Standard Webhooks specification says. */
public record Webhook(URI url, SecretKey key, List<String> events) {
    private static final String HMAC = "HmacSHA256";
    private static final int MIN_KEY_BYTES = 24;

    public static Map<String, Webhook> readAll(Value section) {
        var webhooks = new LinkedHashMap<String, Webhook>();
        section.entries().forEach((name, entry) -> {
            if (!NameRule.isValid(name)) {
                entry.problem("is not a valid name; use up to 63 letters, digits, - and _");
            }
            Stream.of("url", "secret")
                    .map(entry::get)
                    .filter(key -> !key.isPresent())
                    .forEach(key -> key.problem("is required; give it a value"));
            Optional<URI> url = entry.get("url").parse(HttpUrls::parse);
            Optional<SecretKey> key = entry.get("secret").parse(Webhook::keyOf);
            Value events = entry.get("events");
            List<String> types = events.isPresent()
                    ? events.list().stream()
                            .flatMap(type -> type.oneOf(WebhookQueue.TYPES).stream())
                            .toList()
                    : WebhookQueue.TYPES;
            if (url.isPresent() && key.isPresent()) {
                webhooks.put(name, new Webhook(url.get(), key.get(), types));
            }
        });
        return webhooks;
    }

    HttpRequest.Builder request(String id, Instant now, String payload) throws GeneralSecurityException {
        var mac = Mac.getInstance(HMAC);
        mac.init(key);
        byte[] signature = mac.doFinal((id + "." + now.getEpochSecond() + "." + payload).getBytes(UTF_8));
        return HttpRequest.newBuilder(url)
                .header("Content-Type", "application/json")
                .header("User-Agent", "Conclave")
                .header("webhook-id", id)
                .header("webhook-timestamp", Long.toString(now.getEpochSecond()))
                .header("webhook-signature", "v1," + Base64.getEncoder().encodeToString(signature))
                .POST(HttpRequest.BodyPublishers.ofString(payload));
    }

    /** Its address may hold a token too. */
    @Override
    public String toString() {
        return "Webhook at " + url.getHost();
    }

    private static SecretKey keyOf(String secret) {
        String advice =
                "must be whsec_ and 24 or more bytes in base64; make one with: echo whsec_$(openssl rand -base64 32)";
        byte[] bytes;
        try {
            bytes = Base64.getDecoder().decode(secret.strip().replaceFirst("^whsec_", ""));
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException(advice, e);
        }
        if (bytes.length < MIN_KEY_BYTES) {
            throw new IllegalArgumentException(advice);
        }
        return new SecretKeySpec(bytes, HMAC);
    }
}
