package dev.conclave.gateway;

import dev.conclave.gateway.admission.Route;
import dev.conclave.gateway.http.Exchange;
import dev.conclave.gateway.secrets.Scrubber;
import dev.conclave.schemas.Grant;
import java.util.function.Function;

/** The routes in force. A reload builds them anew, and a request under way keeps those that it began with. */
final class ReloadableRouter {
    private record InForce(GatewaySettings settings, Router router) {}

    private final Function<GatewaySettings, Router> builder;
    private final Scrubber scrubber;
    private volatile InForce inForce;

    ReloadableRouter(GatewaySettings settings, Scrubber scrubber, Function<GatewaySettings, Router> builder) {
        this.builder = builder;
        this.scrubber = scrubber;
        inForce = new InForce(settings, builder.apply(settings));
    }

    Route route(Exchange exchange, Grant grant) {
        return inForce.router().route(exchange, grant);
    }

    GatewaySettings settings() {
        return inForce.settings();
    }

    /** Builds the new routes, and returns what puts them in force. New keys are masked before any is sent. */
    Runnable prepare(GatewaySettings fresh) {
        var next = new InForce(fresh, builder.apply(fresh));
        return () -> {
            scrubber.add(fresh.secrets());
            inForce = next;
        };
    }
}
