package dev.conclave.runapi.calls;

import dev.conclave.kit.calls.CallRefusal;
import dev.conclave.kit.calls.CallRequest;
import dev.conclave.kit.calls.JsonPackets;
import dev.conclave.kit.calls.PacketConnection;
import dev.conclave.kit.service.Platform;
import dev.conclave.protocol.Packet;
import dev.conclave.scheduler.cluster.ClusterView;
import dev.conclave.scheduler.cluster.UnavailableException;
import dev.conclave.schemas.Heartbeat;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.Socket;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.http.HttpStatusCode;
import org.springframework.web.server.ResponseStatusException;

/** Finds the bridge that has a worker. That is mostly the one on its manager's node, but need not be. */
final class BridgeFinder {
    private static final Logger LOG = LoggerFactory.getLogger(BridgeFinder.class);
    private static final int CONNECT_MILLIS = 3000;

    /** A bridge may take ten seconds for the record and ten for the worker. After that it speaks every second. */
    private static final int SILENCE_MILLIS = 30_000;

    private final ClusterView cluster;
    private final String serviceToken;

    BridgeFinder(ClusterView cluster, Platform platform) {
        this.cluster = cluster;
        this.serviceToken = platform.serviceToken();
    }

    /** The accepted call. Empty if no bridge that can be reached has the worker. */
    Optional<PacketConnection> call(CallRequest request, String node) {
        List<String> addresses = cluster.live().stream()
                .sorted(Comparator.comparing(beat -> !beat.getNode().equals(node)))
                .map(Heartbeat::getExecAddress)
                .filter(Objects::nonNull)
                .toList();
        for (String address : addresses) {
            Optional<PacketConnection> accepted = connect(address).flatMap(wire -> ask(wire, request));
            if (accepted.isPresent()) {
                return accepted;
            }
        }
        return Optional.empty();
    }

    private static Optional<PacketConnection> connect(String address) {
        int colon = address.lastIndexOf(':');
        var socket = new Socket(Proxy.NO_PROXY);
        try {
            socket.connect(
                    new InetSocketAddress(address.substring(0, colon), Integer.parseInt(address.substring(colon + 1))),
                    CONNECT_MILLIS);
            socket.setSoTimeout(SILENCE_MILLIS);
            return Optional.of(PacketConnection.over(socket));
        } catch (IOException e) {
            // A socket closes itself when it fails to connect.
            LOG.atWarn()
                    .addKeyValue("address", address)
                    .addKeyValue("cause", e.toString())
                    .log("A bridge cannot be reached; check its exec.host");
            return Optional.empty();
        }
    }

    /** A request that went out is never repeated, since it may have been acted on. */
    private Optional<PacketConnection> ask(PacketConnection wire, CallRequest request) {
        boolean accepted = false;
        try {
            wire.write(Packet.of(Packet.TOKEN, serviceToken));
            wire.write(JsonPackets.of(Packet.REQUEST, request));
            Packet answer = wire.read();
            if (answer.type() == Packet.REFUSED) {
                CallRefusal refusal = JsonPackets.read(answer, CallRefusal.class);
                throw new ResponseStatusException(HttpStatusCode.valueOf(refusal.status()), refusal.detail());
            }
            accepted = answer.type() == Packet.ACCEPTED;
            return accepted ? Optional.of(wire) : Optional.empty();
        } catch (IOException e) {
            throw new UnavailableException(
                    "A bridge broke the call off. If that happens again, check that it has this server.service_token.");
        } finally {
            if (!accepted) {
                wire.close();
            }
        }
    }
}
