package dev.conclave.gateway.egress;

import dev.conclave.gateway.policy.AddressPolicy;
import dev.conclave.gateway.policy.Destination;
import dev.conclave.gateway.policy.HostPolicy;
import dev.conclave.gateway.policy.Verdict;
import dev.conclave.gateway.upstream.Resolver;
import dev.conclave.schemas.Policy;
import java.net.InetAddress;
import java.util.List;

/** Checks a destination that an agent chose: its name, and only then the addresses that the name has now. */
public final class Checkpoint {
    private final HostPolicy hosts;
    private final Resolver resolver;
    private final PlatformPorts platformPorts;

    public Checkpoint(HostPolicy hosts, Resolver resolver, PlatformPorts platformPorts) {
        this.hosts = hosts;
        this.resolver = resolver;
        this.platformPorts = platformPorts;
    }

    public Clearance check(Policy policy, Destination destination) {
        return withAddresses(hosts.decide(policy, destination), policy, destination);
    }

    public Clearance check(Policy policy, String tool, Destination destination) {
        return withAddresses(hosts.decide(policy, tool, destination), policy, destination);
    }

    private Clearance withAddresses(Verdict byName, Policy policy, Destination destination) {
        if (byName instanceof Verdict.Denied) {
            return new Clearance(byName, List.of());
        }
        List<InetAddress> found = resolver.resolve(destination.host());
        if (platformPorts.include(destination, found)) {
            return new Clearance(AddressPolicy.partOfPlatform(destination), List.of());
        }
        List<InetAddress> permitted = AddressPolicy.permitted(policy, found);
        boolean refused = permitted.isEmpty() && !found.isEmpty();
        return new Clearance(refused ? AddressPolicy.notPublic(policy, destination) : byName, permitted);
    }
}
