package dev.conclave.gateway.tools;

import static java.util.Objects.requireNonNull;

import dev.conclave.gateway.admission.Route;
import dev.conclave.gateway.http.Exchange;
import dev.conclave.gateway.http.HeaderFilter;
import dev.conclave.gateway.http.Refusal;
import dev.conclave.gateway.policy.ApiPolicy;
import dev.conclave.gateway.policy.Destination;
import dev.conclave.gateway.policy.PolicyDecision;
import dev.conclave.gateway.policy.Url;
import dev.conclave.gateway.secrets.Scrubber;
import dev.conclave.gateway.trail.AuditTrail;
import dev.conclave.gateway.upstream.UpstreamClient;
import dev.conclave.gateway.upstream.UpstreamReply;
import dev.conclave.gateway.upstream.UpstreamRequest;
import dev.conclave.schemas.Grant;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hc.core5.http.Header;
import org.jspecify.annotations.Nullable;

/** Serves {@code /apis/NAME/PATH}: forwards it with the operator's headers. A redirect is passed on, never followed. */
public final class ApiBroker implements Route {
    private static final Pattern TARGET = Pattern.compile("/apis/([^/?#]*)([^#]*).*");

    /** They would change the method or the path behind the gateway's back, or get a secret back in unmasked pieces. */
    private static final Predicate<String> WITHHELD = Pattern.compile(
                    "authorization|cookie|accept-encoding|range|forwarded"
                            + "|x[-_](http[-_]method|method|original|rewrite|forwarded).*")
            .asMatchPredicate();

    private record Call(String name, String rest) {
        static Call of(Exchange exchange) {
            Matcher target = TARGET.matcher(exchange.localTarget());
            return target.matches() ? new Call(target.group(1), target.group(2)) : new Call("", "");
        }
    }

    private final Map<String, BrokeredApi> apis;
    private final UpstreamClient upstreams;
    private final AuditTrail trail;
    private final Scrubber scrubber;

    public ApiBroker(Map<String, BrokeredApi> apis, UpstreamClient upstreams, AuditTrail trail, Scrubber scrubber) {
        this.apis = apis;
        this.upstreams = upstreams;
        this.trail = trail;
        this.scrubber = scrubber;
    }

    @Override
    public void serve(Exchange exchange, Grant grant) throws Refusal {
        Call call = Call.of(exchange);
        BrokeredApi api = grant.getPolicy().getApis().contains(call.name()) ? apis.get(call.name()) : null;
        PolicyDecision verdict = api == null
                ? new PolicyDecision.Denied(
                        "policy",
                        "The API '" + call.name() + "' is not granted. It must be under apis in the configuration,"
                                + " and in the apis of the profile '"
                                + grant.getPolicy().getProfile() + "'.")
                : ApiPolicy.decide(call.name(), api.methods(), exchange.method(), call.rest());
        Destination host = api != null && verdict instanceof PolicyDecision.Allowed
                ? api.baseUrl().destination()
                : null;
        try (ToolRecord record = recordOf(exchange, grant, host)) {
            record.enforce(verdict);
            try {
                forward(exchange, requireNonNull(api), call.rest(), record);
            } catch (IOException e) {
                throw record.failed(scrubber.scrub("The API '" + call.name() + "' gave no reply: "
                        + exchange.tether().explain(e)));
            }
        }
    }

    @Override
    public void recordDenial(Exchange exchange, Grant grant, PolicyDecision.Denied denied) throws Refusal {
        recordOf(exchange, grant, null).record(denied);
    }

    private void forward(Exchange exchange, BrokeredApi api, String rest, ToolRecord record) throws IOException {
        var headers = new ArrayList<Header>(
                exchange.headers(name -> !WITHHELD.test(name) && !api.headers().containsKey(name)));
        api.headers().forEach((name, value) -> headers.add(HeaderFilter.of(name, value.value())));
        headers.add(HeaderFilter.of("Accept-Encoding", "identity"));
        Url base = api.baseUrl();
        Url url = rest.startsWith("/")
                ? base.append(rest)
                : new Url(base.secure(), base.destination(), base.path() + rest);
        var request = new UpstreamRequest(exchange.method(), url, headers, exchange.body(), exchange.bodyLength());
        try (UpstreamReply reply = upstreams.sendToConfigured(request, exchange.tether())) {
            record.answered(reply.status());
            InputStream body = reply.decodedBody();
            OutputStream out = exchange.begin(
                    reply.status(),
                    reply.headers(scrubber, name -> !name.matches("set-cookie|content-encoding")),
                    reply.isEncoded() ? -1 : reply.length());
            var bytes = new AtomicLong();
            scrubber.copy(body, out, bytes::addAndGet);
            exchange.end();
            record.succeeded(bytes + " bytes", null);
        }
    }

    private ToolRecord recordOf(Exchange exchange, Grant grant, @Nullable Destination host) {
        Call call = Call.of(exchange);
        return new ToolRecord(
                trail, grant, "api", call.name() + " " + exchange.method() + " " + Url.pathOf(call.rest()), host);
    }
}
