package dev.conclave.gateway.egress;

import dev.conclave.gateway.policy.AddressPolicy;
import dev.conclave.gateway.policy.Destination;
import dev.conclave.gateway.policy.HostPolicy;
import dev.conclave.gateway.policy.PolicyDecision;
import dev.conclave.gateway.upstream.Resolver;
import dev.conclave.schemas.Policy;
import java.net.InetAddress;
import java.util.List;

/** Checks a destination that an agent chose: its name, and only then the addresses that the name has now. */
public final class EgressGuard {
    private final HostPolicy hosts;
    private final Resolver resolver;
    private final PlatformPorts platformPorts;

    public EgressGuard(HostPolicy hosts, Resolver resolver, PlatformPorts platformPorts) {
        this.hosts = hosts;
        this.resolver = resolver;
        this.platformPorts = platformPorts;
    }

    public EgressDecision check(Policy policy, Destination destination) {
        return withAddresses(hosts.decide(policy, destination), policy, destination);
    }

    public EgressDecision check(Policy policy, String tool, Destination destination) {
        return withAddresses(hosts.decide(policy, tool, destination), policy, destination);
    }

    private EgressDecision withAddresses(PolicyDecision byName, Policy policy, Destination destination) {
        if (byName instanceof PolicyDecision.Denied) {
            return new EgressDecision(byName, List.of());
        }
        List<InetAddress> found = resolver.resolve(destination.host());
        if (platformPorts.include(destination, found)) {
            return new EgressDecision(AddressPolicy.partOfPlatform(destination), List.of());
        }
        List<InetAddress> permitted = AddressPolicy.permitted(policy, found);
        boolean refused = permitted.isEmpty() && !found.isEmpty();
        return new EgressDecision(refused ? AddressPolicy.notPublic(policy, destination) : byName, permitted);
    }
}
