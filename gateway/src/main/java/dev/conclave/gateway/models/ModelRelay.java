package dev.conclave.gateway.models;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.conclave.gateway.catalog.Provider;
import dev.conclave.gateway.http.Exchange;
import dev.conclave.gateway.http.HeaderFilter;
import dev.conclave.gateway.http.Refusal;
import dev.conclave.gateway.secrets.Scrubber;
import dev.conclave.gateway.upstream.SseSplitter;
import dev.conclave.gateway.upstream.UpstreamClient;
import dev.conclave.gateway.upstream.UpstreamReply;
import dev.conclave.gateway.upstream.UpstreamRequest;
import dev.conclave.kit.text.Texts;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.hc.core5.http.Header;

/** Sends an allowed call to its provider with the key, and passes the reply on while metering it. */
final class ModelRelay {
    private static final int MAX_REPLY_BYTES = 64 << 20;

    /** No other header of the agent's passes: some would choose the account that pays, or another route. */
    private static final Predicate<String> PASSED = Pattern.compile("accept|user-agent|anthropic-(version|beta)"
                    + "|openai-beta|originator|(session|thread)[-_]id|x-app|x-client-request-id|x-title|http-referer"
                    + "|x-goog-api-client"
                    + "|x-(stainless|claude-code|codex|openai-internal-codex)-.*")
            .asMatchPredicate();

    private final UpstreamClient upstreams;
    private final Scrubber scrubber;

    ModelRelay(UpstreamClient upstreams, Scrubber scrubber) {
        this.upstreams = upstreams;
        this.scrubber = scrubber;
    }

    void relay(Exchange exchange, OpenCall call) throws Refusal {
        boolean answered;
        do {
            answered = tryToRelay(exchange, call.provider(), call.prompt(), call);
        } while (!answered);
    }

    /** False if the provider refused an output limit of the gateway's own, which has now been mended. */
    private boolean tryToRelay(Exchange exchange, Provider provider, ModelCallBody prompt, OpenCall call)
            throws Refusal {
        var usageReader = new UsageReader(prompt.endpoint().api, prompt.estimatedInputTokens());
        boolean billed = !prompt.endpoint().isFree();
        try (UpstreamReply reply =
                upstreams.sendToConfigured(requestOf(exchange, provider, prompt), exchange.tether())) {
            call.answered(reply.status());
            billed &= reply.status() / 100 == 2;
            List<Header> headers = reply.headers(scrubber, name -> !name.matches("set-cookie|content-encoding"));
            String type = reply.header("Content-Type").toLowerCase(Locale.ROOT);
            if (billed && (type.contains("event-stream") || (prompt.streams() && !type.contains("json")))) {
                stream(reply, exchange.begin(reply.status(), headers, -1), prompt, usageReader, call);
                exchange.end();
                return true;
            }
            byte[] body = scrubber.scrub(reply.readAll(MAX_REPLY_BYTES));
            if (reply.status() == 400 && prompt.mendAddedLimit(new String(body, UTF_8))) {
                return false;
            }
            call.received(body);
            if (billed) {
                usageReader.seeWhole(body);
                call.conclude(usageReader, null);
            } else {
                call.concludeFree(reply.status() < 300 ? null : Texts.shorten(new String(body, UTF_8), 500));
            }
            exchange.respond(reply.status(), headers, body);
            return true;
        } catch (IOException | RuntimeException e) {
            String fault = scrubber.scrub(exchange.tether().explain(e));
            if (billed && !(e instanceof UpstreamClient.NotSentException)) {
                call.conclude(usageReader, fault);
            } else {
                call.concludeFree(fault);
            }
            throw new Refusal(502, "api_error", "The provider '" + provider.name() + "' gave no reply: " + fault);
        }
    }

    /** No secret has a line break, so none can lie across two events. */
    private void stream(
            UpstreamReply reply, OutputStream out, ModelCallBody prompt, UsageReader usageReader, OpenCall call)
            throws IOException {
        var events = new SseSplitter(reply.decodedBody(), MAX_REPLY_BYTES);
        for (byte[] event = events.next(); event.length > 0; event = events.next()) {
            byte[] clean = scrubber.scrub(event);
            call.received(clean);
            UsageReader.Kind kind = usageReader.seeEvent(SseSplitter.dataOf(clean));
            if (kind == UsageReader.Kind.LAST) {
                call.conclude(usageReader, null);
            }
            // A client that did not ask for usage may take a first choice in every chunk for granted.
            if (kind != UsageReader.Kind.ONLY_USAGE || !prompt.usageAdded()) {
                out.write(clean);
                out.flush();
            }
        }
        call.conclude(usageReader, usageReader.isFinished() ? null : "The stream ended without its last event");
    }

    private static UpstreamRequest requestOf(Exchange exchange, Provider provider, ModelCallBody prompt) {
        var headers = new ArrayList<>(exchange.headers(PASSED));
        headers.add(HeaderFilter.of("Content-Type", "application/json"));
        headers.add(HeaderFilter.of("Accept-Encoding", "identity"));
        // Of the query, only what chooses the form of the reply passes. Gemini's clients may put their key there.
        String query = Stream.of(
                        exchange.target().replaceFirst("^[^?]*\\??", "").split("&"))
                .filter(Set.of("beta=true", "alt=sse")::contains)
                .findFirst()
                .map(parameter -> "?" + parameter)
                .orElse("");
        return UpstreamRequest.of(
                "POST",
                provider.urlOf(exchange.path() + query),
                provider.headersFor(prompt.endpoint().api, headers),
                prompt.bytes());
    }
}
