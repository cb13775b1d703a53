package dev.conclave.gateway.egress;

import dev.conclave.gateway.admission.Route;
import dev.conclave.gateway.http.Exchange;
import dev.conclave.gateway.http.Refusal;
import dev.conclave.gateway.policy.Destination;
import dev.conclave.gateway.policy.PolicyDecision;
import dev.conclave.gateway.policy.Url;
import dev.conclave.gateway.secrets.Scrubber;
import dev.conclave.gateway.trail.AuditTrail;
import dev.conclave.gateway.upstream.TcpDialer;
import dev.conclave.gateway.upstream.UpstreamClient;
import dev.conclave.gateway.upstream.UpstreamReply;
import dev.conclave.gateway.upstream.UpstreamRequest;
import dev.conclave.gateway.upstream.UpstreamSettings;
import dev.conclave.schemas.Grant;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.nio.channels.SocketChannel;
import java.util.List;

/** Serves CONNECT, and requests for an absolute URL. It follows no redirect: the client asks again, and is checked. */
public final class ProxyRoute implements Route {
    private final EgressGuard guard;
    private final ApprovalGate approvals;
    private final UpstreamSettings settings;
    private final TcpDialer dialer;
    private final UpstreamClient upstreams;
    private final AuditTrail trail;
    private final Scrubber scrubber;

    public ProxyRoute(
            EgressGuard guard,
            ApprovalGate approvals,
            UpstreamSettings settings,
            TcpDialer dialer,
            UpstreamClient upstreams,
            AuditTrail trail,
            Scrubber scrubber) {
        this.guard = guard;
        this.approvals = approvals;
        this.settings = settings;
        this.dialer = dialer;
        this.upstreams = upstreams;
        this.trail = trail;
        this.scrubber = scrubber;
    }

    @Override
    public void serve(Exchange exchange, Grant given) throws IOException, Refusal {
        Url url = urlOf(exchange);
        Grant grant = approvals.pass(given, url.destination(), exchange.tether());
        try (EgressRecord record = recordOf(exchange, grant, url)) {
            EgressDecision decision = guard.check(grant.getPolicy(), url.destination());
            decision.addresses().stream().findFirst().ifPresent(record::dialled);
            record.enforce(decision.verdict());
            try {
                if (isTunnel(exchange)) {
                    tunnel(exchange, url.destination(), decision.addresses(), record);
                } else {
                    forward(exchange, url, decision.addresses(), record);
                }
                record.endedWith(exchange.tether().cause().orElse("closed"));
            } catch (IOException e) {
                String fault = scrubber.scrub(exchange.tether().explain(e));
                record.endedWith(fault);
                throw new Refusal(502, "upstream_error", url.destination() + " could not be reached: " + fault);
            }
        }
    }

    @Override
    public void recordDenial(Exchange exchange, Grant grant, PolicyDecision.Denied denied) throws Refusal {
        recordOf(exchange, grant, urlOf(exchange)).record(denied);
    }

    private void tunnel(Exchange exchange, Destination destination, List<InetAddress> addresses, EgressRecord record)
            throws IOException {
        SocketChannel upstream = dialer.open(destination, addresses, exchange.tether());
        try {
            if (settings.parentFor(destination).isEmpty()) {
                record.dialled(upstream.socket().getInetAddress());
            }
            new Tunnel(exchange.openTunnel(), upstream, destination.host(), exchange.tether(), record).run();
        } finally {
            TcpDialer.close(upstream, exchange.tether());
        }
    }

    private void forward(Exchange exchange, Url url, List<InetAddress> addresses, EgressRecord record)
            throws IOException {
        var body = new FilterInputStream(exchange.body()) {
            @Override
            public int read(byte[] buffer, int offset, int length) throws IOException {
                int read = in.read(buffer, offset, length);
                record.bytesOut.addAndGet(Math.max(0, read));
                return read;
            }
        };
        var request =
                new UpstreamRequest(exchange.method(), url, exchange.headers(_ -> true), body, exchange.bodyLength());
        try (UpstreamReply reply = upstreams.send(request, addresses, exchange.tether())) {
            if (settings.parentFor(url.destination()).isEmpty()) {
                record.dialled(reply.peer());
            }
            record.answered(reply.status());
            OutputStream out = exchange.begin(reply.status(), reply.headers(scrubber, _ -> true), reply.length());
            scrubber.copy(reply.body(), out, record.bytesIn::addAndGet);
            exchange.end();
        }
    }

    private EgressRecord recordOf(Exchange exchange, Grant grant, Url url) {
        return new EgressRecord(
                trail, grant, exchange.method(), url.destination(), isTunnel(exchange) ? null : url.path());
    }

    private static Url urlOf(Exchange exchange) throws Refusal {
        try {
            return isTunnel(exchange)
                    ? new Url(true, Destination.parse(exchange.target(), 443), "/")
                    : Url.parse(exchange.target());
        } catch (IllegalArgumentException e) {
            throw Refusal.badRequest("The proxy cannot read the target: " + e.getMessage());
        }
    }

    private static boolean isTunnel(Exchange exchange) {
        return exchange.method().equals("CONNECT");
    }
}
