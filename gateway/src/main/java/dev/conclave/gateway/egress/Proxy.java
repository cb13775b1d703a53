package dev.conclave.gateway.egress;

import dev.conclave.gateway.admission.Route;
import dev.conclave.gateway.http.Exchange;
import dev.conclave.gateway.http.Refusal;
import dev.conclave.gateway.policy.Destination;
import dev.conclave.gateway.policy.Url;
import dev.conclave.gateway.policy.Verdict;
import dev.conclave.gateway.secrets.Scrubber;
import dev.conclave.gateway.trail.Trail;
import dev.conclave.gateway.upstream.Dialer;
import dev.conclave.gateway.upstream.Reply;
import dev.conclave.gateway.upstream.Request;
import dev.conclave.gateway.upstream.UpstreamSettings;
import dev.conclave.gateway.upstream.Upstreams;
import dev.conclave.schemas.Grant;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.nio.channels.SocketChannel;
import java.util.List;

/** Serves CONNECT, and requests for an absolute URL. It follows no redirect: the client asks again, and is checked. */
public final class Proxy implements Route {
    private static final String CLOSED = "closed";

    private final Checkpoint checkpoint;
    private final UpstreamSettings settings;
    private final Dialer dialer;
    private final Upstreams upstreams;
    private final Trail trail;
    private final Scrubber scrubber;

    public Proxy(
            Checkpoint checkpoint,
            UpstreamSettings settings,
            Dialer dialer,
            Upstreams upstreams,
            Trail trail,
            Scrubber scrubber) {
        this.checkpoint = checkpoint;
        this.settings = settings;
        this.dialer = dialer;
        this.upstreams = upstreams;
        this.trail = trail;
        this.scrubber = scrubber;
    }

    @Override
    public void serve(Exchange exchange, Grant grant) throws IOException, Refusal {
        Url url = urlOf(exchange);
        Passage passage = passageOf(exchange, grant, url);
        Clearance clearance = checkpoint.check(grant.getPolicy(), url.destination());
        if (clearance.verdict() instanceof Verdict.Denied denied) {
            passage.decide(clearance);
            throw Refusal.of(denied);
        }
        String ending = "the gateway failed";
        try {
            passage.decide(clearance);
            if (isTunnel(exchange)) {
                tunnel(exchange, url.destination(), clearance.addresses(), passage);
            } else {
                forward(exchange, url, clearance.addresses(), passage);
            }
            ending = exchange.tether().cause().orElse(CLOSED);
        } catch (Refusal unrecorded) {
            ending = unrecorded.reason();
            throw unrecorded;
        } catch (IOException e) {
            ending = scrubber.scrub(exchange.tether().explain(e));
            throw new Refusal(502, "upstream_error", url.destination() + " could not be reached: " + ending);
        } finally {
            passage.close(ending);
        }
    }

    @Override
    public void recordDenial(Exchange exchange, Grant grant, Verdict.Denied denied) throws Refusal {
        passageOf(exchange, grant, urlOf(exchange)).decide(new Clearance(denied, List.of()));
    }

    private void tunnel(Exchange exchange, Destination destination, List<InetAddress> addresses, Passage passage)
            throws IOException {
        SocketChannel upstream = dialer.open(destination, addresses, exchange.tether());
        try {
            if (settings.parentFor(destination).isEmpty()) {
                passage.dialled(upstream.socket().getInetAddress());
            }
            new Tunnel(exchange.openTunnel(), upstream, destination.host(), exchange.tether(), passage).run();
        } finally {
            Dialer.close(upstream, exchange.tether());
        }
    }

    private void forward(Exchange exchange, Url url, List<InetAddress> addresses, Passage passage) throws IOException {
        var body = new FilterInputStream(exchange.body()) {
            @Override
            public int read(byte[] buffer, int offset, int length) throws IOException {
                int read = in.read(buffer, offset, length);
                passage.bytesOut.addAndGet(Math.max(0, read));
                return read;
            }
        };
        var request = new Request(exchange.method(), url, exchange.headers(_ -> true), body, exchange.bodyLength());
        try (Reply reply = upstreams.send(request, addresses, exchange.tether())) {
            if (settings.parentFor(url.destination()).isEmpty()) {
                passage.dialled(reply.peer());
            }
            passage.answered(reply.status());
            OutputStream out = exchange.begin(reply.status(), reply.headers(scrubber, _ -> true), reply.length());
            scrubber.copy(reply.body(), out, passage.bytesIn::addAndGet);
            exchange.end();
        }
    }

    private Passage passageOf(Exchange exchange, Grant grant, Url url) {
        return new Passage(trail, grant, exchange.method(), url.destination(), isTunnel(exchange) ? null : url.path());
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
