package dev.conclave.gateway.tools;

import dev.conclave.gateway.admission.Route;
import dev.conclave.gateway.egress.ApprovalGate;
import dev.conclave.gateway.egress.EgressDecision;
import dev.conclave.gateway.egress.EgressGuard;
import dev.conclave.gateway.http.ConnectionScope;
import dev.conclave.gateway.http.Exchange;
import dev.conclave.gateway.http.HeaderFilter;
import dev.conclave.gateway.http.Refusal;
import dev.conclave.gateway.http.TimedScope;
import dev.conclave.gateway.pages.PageText;
import dev.conclave.gateway.pages.PdfReader;
import dev.conclave.gateway.policy.HostPolicy;
import dev.conclave.gateway.policy.PolicyDecision;
import dev.conclave.gateway.policy.Url;
import dev.conclave.gateway.secrets.Scrubber;
import dev.conclave.gateway.trail.AuditTrail;
import dev.conclave.gateway.upstream.UpstreamClient;
import dev.conclave.gateway.upstream.UpstreamReply;
import dev.conclave.gateway.upstream.UpstreamRequest;
import dev.conclave.kit.text.Json;
import dev.conclave.kit.text.Texts;
import dev.conclave.kit.tokens.Tokens;
import dev.conclave.schemas.Grant;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.security.MessageDigest;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** Serves {@code /tools/web_fetch}. Each hop of a redirect is checked and recorded as a request of its own. */
public final class WebFetch implements Route {
    private static final String NAME = "web_fetch";
    private static final Set<Integer> REDIRECTS = Set.of(301, 302, 303, 307, 308);
    private static final int MAX_REDIRECTS = 5;
    private static final int MAX_BYTES = 5 << 20;
    private static final int PDF_MARK_BYTES = 5;

    private sealed interface Hop {}

    private record Moved(Url location) implements Hop {}

    private record Arrived(JsonNode answer) implements Hop {}

    private final EgressGuard guard;
    private final ApprovalGate approvals;
    private final UpstreamClient upstreams;
    private final AuditTrail trail;
    private final Scrubber scrubber;
    private final Duration patience;
    private final PdfReader pdfs = new PdfReader();

    public WebFetch(
            EgressGuard guard,
            ApprovalGate approvals,
            UpstreamClient upstreams,
            AuditTrail trail,
            Scrubber scrubber,
            Duration patience) {
        this.guard = guard;
        this.approvals = approvals;
        this.upstreams = upstreams;
        this.trail = trail;
        this.scrubber = scrubber;
        this.patience = patience;
    }

    @Override
    public void serve(Exchange exchange, Grant given) throws IOException, Refusal {
        Url first = urlOf(exchange);
        Grant grant = HostPolicy.toolAdmits(given.getPolicy(), NAME, first.destination())
                ? approvals.pass(given, first.destination(), exchange.tether())
                : given;
        Hop hop = new Moved(first);
        try (var fetch = new TimedScope(exchange.tether(), patience, "gateway.fetch_seconds")) {
            for (int redirects = 0; hop instanceof Moved(Url url); redirects++) {
                hop = visit(url, grant, fetch.scope(), redirects < MAX_REDIRECTS);
            }
        }
        exchange.respond(((Arrived) hop).answer());
    }

    @Override
    public void recordDenial(Exchange exchange, Grant grant, PolicyDecision.Denied denied) throws IOException, Refusal {
        recordOf(urlOf(exchange), grant).record(denied);
    }

    private Hop visit(Url url, Grant grant, ConnectionScope scope, boolean mayRedirect) throws Refusal {
        EgressDecision decision = guard.check(grant.getPolicy(), NAME, url.destination());
        UpstreamRequest request = UpstreamRequest.of(
                "GET",
                url,
                List.of(
                        HeaderFilter.of("User-Agent", "Conclave"),
                        HeaderFilter.of("Accept", "text/html, text/*;q=0.9, */*;q=0.5"),
                        HeaderFilter.of("Accept-Encoding", "gzip")),
                new byte[0]);
        try (ToolRecord record = recordOf(url, grant)) {
            record.enforce(decision.verdict());
            try (UpstreamReply reply = upstreams.send(request, decision.addresses(), scope)) {
                record.answered(reply.status());
                if (!REDIRECTS.contains(reply.status())
                        || reply.header("Location").isEmpty()) {
                    return new Arrived(read(url, reply, record, scope));
                }
                if (!mayRedirect) {
                    throw new IOException("it redirects more than " + MAX_REDIRECTS + " times");
                }
                Url location = Links.resolve(url, scrubber.scrub(reply.header("Location")));
                record.succeeded("redirects to " + location, null);
                return new Moved(location);
            } catch (IOException | IllegalArgumentException e) {
                throw record.failed(scrubber.scrub(url + " could not be fetched: " + scope.explain(e)));
            }
        }
    }

    private JsonNode read(Url url, UpstreamReply reply, ToolRecord record, ConnectionScope scope) throws IOException {
        String type = reply.header("Content-Type");
        var body = new BufferedInputStream(reply.decodedBody());
        body.mark(PDF_MARK_BYTES);
        byte[] start = body.readNBytes(PDF_MARK_BYTES);
        body.reset();
        MessageDigest digest = Tokens.newDigest();
        PageText page;
        boolean more = false;
        if (PdfReader.isPdf(type, start)) {
            page = pdfs.read(body, digest, scope);
        } else if (PageText.isText(type)) {
            byte[] bytes = body.readNBytes(MAX_BYTES);
            more = bytes.length == MAX_BYTES && body.read() >= 0;
            digest.update(bytes);
            page = PageText.read(scrubber.scrub(bytes), type, url.toString());
        } else {
            throw new IOException("it is " + Texts.shorten(type, 80) + ", not text. Download it through the proxy");
        }
        String sha256 = HexFormat.of().formatHex(digest.digest());
        // Once more, for a secret that was spelled with character references or compressed.
        String text = scrubber.scrub(page.text());
        ObjectNode answer = Json.MAPPER
                .createObjectNode()
                .put("url", url.toString())
                .put("status", reply.status())
                .put("content_type", scrubber.scrub(type))
                .put("title", scrubber.scrub(page.title()))
                .put("text", Texts.head(text, PageText.MAX_CHARACTERS))
                .put("truncated", more || text.length() > PageText.MAX_CHARACTERS)
                .put("content_sha256", sha256);
        ArrayNode links = answer.putArray("links");
        page.links()
                .forEach(link -> links.addObject()
                        .put("text", scrubber.scrub(link.text()))
                        .put("url", scrubber.scrub(link.url())));
        record.succeeded(page.title().isEmpty() ? Texts.shorten(text, 200) : page.title(), sha256);
        return answer;
    }

    private ToolRecord recordOf(Url url, Grant grant) {
        return new ToolRecord(trail, grant, NAME, url.toString(), url.destination());
    }

    private static Url urlOf(Exchange exchange) throws IOException, Refusal {
        try {
            return Links.parse(WebToolArguments.read(exchange).text("url"));
        } catch (IllegalArgumentException e) {
            throw Refusal.badRequest("'url' cannot be fetched: " + e.getMessage());
        }
    }
}
