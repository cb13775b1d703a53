package dev.conclave.gateway.admission;

import dev.conclave.gateway.http.Exchange;
import dev.conclave.gateway.http.Refusal;
import dev.conclave.gateway.policy.PolicyDecision;
import dev.conclave.schemas.Grant;
import java.io.IOException;

/** One kind of request that the gateway serves. */
public interface Route {
    /** Decides, records, acts and answers. A refusal becomes the answer, unless one has begun. */
    void serve(Exchange exchange, Grant grant) throws IOException, Refusal;

    /** Records a request that a freeze or a limit stopped before it came to {@link #serve}. */
    void recordDenial(Exchange exchange, Grant grant, PolicyDecision.Denied denied) throws IOException, Refusal;
}
