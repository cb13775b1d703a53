package dev.conclave.gateway.models;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.conclave.gateway.catalog.Api;
import dev.conclave.gateway.catalog.Provider;
import dev.conclave.gateway.http.Exchange;
import dev.conclave.gateway.http.Headers;
import dev.conclave.gateway.http.Refusal;
import dev.conclave.gateway.secrets.Scrubber;
import dev.conclave.gateway.secrets.Secret;
import dev.conclave.gateway.upstream.Reply;
import dev.conclave.gateway.upstream.Request;
import dev.conclave.gateway.upstream.Upstreams;
import dev.conclave.kit.text.Texts;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.apache.hc.core5.http.Header;

/** Sends an allowed call to its provider with the key, and passes the reply on while metering it. */
final class ModelRelay {
    private static final int MAX_REPLY_BYTES = 64 << 20;

    /** No other header of the agent's passes: some would choose the account that pays, or another route. */
    private static final Predicate<String> PASSED = Pattern.compile("accept|user-agent|anthropic-(version|beta)"
                    + "|openai-beta|originator|(session|thread)[-_]id|x-app|x-client-request-id|x-title|http-referer"
                    + "|x-(stainless|claude-code|codex|openai-internal-codex)-.*")
            .asMatchPredicate();

    private final Upstreams upstreams;
    private final Scrubber scrubber;

    ModelRelay(Upstreams upstreams, Scrubber scrubber) {
        this.upstreams = upstreams;
        this.scrubber = scrubber;
    }

    void relay(Exchange exchange, Provider provider, Prompt prompt, OpenCall call) throws Refusal {
        var meter = new Meter(provider.api(), prompt.estimatedInputTokens());
        boolean billed = !prompt.endpoint().isFree();
        try (Reply reply = upstreams.sendToConfigured(requestOf(exchange, provider, prompt), exchange.tether())) {
            call.answered(reply.status());
            billed &= reply.status() / 100 == 2;
            List<Header> headers = reply.headers(scrubber, name -> !name.matches("set-cookie|content-encoding"));
            String type = reply.header("Content-Type").toLowerCase(Locale.ROOT);
            if (billed && (type.contains("event-stream") || (prompt.streams() && !type.contains("json")))) {
                stream(reply, exchange.begin(reply.status(), headers, -1), prompt, meter, call);
                exchange.end();
                return;
            }
            byte[] body = scrubber.scrub(reply.readAll(MAX_REPLY_BYTES));
            call.received(body);
            if (billed) {
                meter.seeWhole(body);
                call.conclude(meter, null);
            } else {
                call.concludeFree(reply.status() < 300 ? null : Texts.shorten(new String(body, UTF_8), 500));
            }
            exchange.respond(reply.status(), headers, body);
        } catch (IOException | RuntimeException e) {
            String fault = scrubber.scrub(exchange.tether().explain(e));
            if (billed && !(e instanceof Upstreams.NotSentException)) {
                call.conclude(meter, fault);
            } else {
                call.concludeFree(fault);
            }
            throw new Refusal(502, "api_error", "The provider '" + provider.name() + "' gave no reply: " + fault);
        }
    }

    /** No secret has a line break, so none can lie across two events. */
    private void stream(Reply reply, OutputStream out, Prompt prompt, Meter meter, OpenCall call) throws IOException {
        var events = new EventStream(reply.decodedBody(), MAX_REPLY_BYTES);
        for (byte[] event = events.next(); event.length > 0; event = events.next()) {
            byte[] clean = scrubber.scrub(event);
            call.received(clean);
            Meter.Kind kind = meter.seeEvent(EventStream.dataOf(clean));
            if (kind == Meter.Kind.LAST) {
                call.conclude(meter, null);
            }
            // A client that did not ask for usage may take a first choice in every chunk for granted.
            if (kind != Meter.Kind.ONLY_USAGE || !prompt.usageAdded()) {
                out.write(clean);
                out.flush();
            }
        }
        call.conclude(meter, "The stream ended without its last event");
    }

    private static Request requestOf(Exchange exchange, Provider provider, Prompt prompt) {
        var headers = new ArrayList<>(exchange.headers(PASSED));
        headers.add(Headers.of("Content-Type", "application/json"));
        headers.add(Headers.of("Accept-Encoding", "identity"));
        boolean anthropic = provider.api() == Api.ANTHROPIC;
        if (anthropic && exchange.header("anthropic-version").isEmpty()) {
            headers.add(Headers.of("anthropic-version", "2023-06-01"));
        }
        Secret key = provider.key();
        if (key != null) {
            headers.add(provider.api().headerOf(key));
        }
        String query = exchange.target().endsWith("?beta=true") ? "?beta=true" : "";
        return Request.of("POST", provider.urlOf(prompt.endpoint().path + query), headers, prompt.bytes());
    }
}
