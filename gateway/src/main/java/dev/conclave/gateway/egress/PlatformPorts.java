package dev.conclave.gateway.egress;

import dev.conclave.gateway.policy.Destination;
import dev.conclave.gateway.upstream.Resolver;
import dev.conclave.gateway.upstream.UpstreamSettings;
import dev.conclave.kit.hosts.HostName;
import dev.conclave.kit.kafka.CompactedView;
import dev.conclave.kit.service.Platform;
import dev.conclave.schemas.Heartbeat;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.net.SocketException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Where Conclave's own API, services, broker and database listen. */
public final class PlatformPorts {
    private final List<Destination> fixed;
    private final Supplier<Collection<Heartbeat>> heartbeats;
    private final Resolver resolver;

    PlatformPorts(List<Destination> fixed, Supplier<Collection<Heartbeat>> heartbeats, Resolver resolver) {
        this.fixed = fixed;
        this.heartbeats = heartbeats;
        this.resolver = resolver;
    }

    /** Those of the platform, and the parent proxy, through which an agent could go round every rule. */
    public static PlatformPorts of(
            Platform platform, UpstreamSettings settings, CompactedView<Heartbeat> heartbeats, Resolver resolver) {
        var fixed = new ArrayList<Destination>();
        HostName here = HostName.parse("127.0.0.1");
        platform.embeddedPorts().forEach(port -> fixed.add(new Destination(here, port)));
        fixed.add(new Destination(here, platform.server().getPort()));
        fixed.addAll(listedIn(platform.kafka().bootstrapServers(), 9092));
        fixed.addAll(listedIn(platform.database().get().url().replaceFirst("\\?.*", ""), 5432));
        Optional.ofNullable(settings.parent()).ifPresent(parent -> fixed.add(parent.destination()));
        return new PlatformPorts(fixed, () -> heartbeats.all().values(), resolver);
    }

    /** Whether the destination, which has these addresses, is one of them under any name. */
    boolean include(Destination destination, List<InetAddress> addresses) {
        Stream<Destination> announced = heartbeats.get().stream()
                .flatMap(heartbeat -> Stream.of(heartbeat.getUrl(), heartbeat.getExecAddress()))
                .filter(Objects::nonNull)
                .flatMap(url -> listedIn(url, url.startsWith("https:") ? 443 : 80).stream());
        return Stream.concat(fixed.stream(), announced)
                .filter(own -> own.port() == destination.port())
                .anyMatch(own -> own.equals(destination) || overlap(resolver.resolve(own.host()), addresses));
    }

    /** The hosts of a URL or a list of servers. */
    static List<Destination> listedIn(String servers, int defaultPort) {
        var listed = new ArrayList<Destination>();
        for (String server : servers.split(",", -1)) {
            try {
                listed.add(Destination.parse(
                        server.strip().replaceFirst("^.*?://", "").replaceFirst("/.*", ""), defaultPort));
            } catch (IllegalArgumentException noHost) {
                listed.add(new Destination(HostName.parse("127.0.0.1"), defaultPort));
            }
        }
        return listed;
    }

    /** A server on this machine may listen on all its addresses, whichever one it is known by. */
    private static boolean overlap(List<InetAddress> own, List<InetAddress> asked) {
        return !Collections.disjoint(own, asked)
                || (own.stream().anyMatch(PlatformPorts::isThisMachine)
                        && asked.stream().anyMatch(PlatformPorts::isThisMachine));
    }

    private static boolean isThisMachine(InetAddress address) {
        try {
            return address.isLoopbackAddress()
                    || address.isAnyLocalAddress()
                    || NetworkInterface.getByInetAddress(address) != null;
        } catch (SocketException cannotTell) {
            return true;
        }
    }
}
