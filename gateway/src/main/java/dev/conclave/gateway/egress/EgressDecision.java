package dev.conclave.gateway.egress;

import dev.conclave.gateway.policy.PolicyDecision;
import java.net.InetAddress;
import java.util.List;

/**
 * The decision on a destination.
 *
 * @param addresses the only ones that may be dialled; none if it is denied or its name has no address here
 */
public record EgressDecision(PolicyDecision verdict, List<InetAddress> addresses) {}
