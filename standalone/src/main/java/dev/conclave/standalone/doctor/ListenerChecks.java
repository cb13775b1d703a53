package dev.conclave.standalone.doctor;

import dev.conclave.bridge.BridgeApplication;
import dev.conclave.gateway.GatewayApplication;
import dev.conclave.kit.sandboxes.SocketFolder;
import dev.conclave.kit.tokens.Tokens;
import dev.conclave.protocol.SocketNames;
import dev.conclave.sandbox.SandboxManagerApplication;
import dev.conclave.standalone.server.Port;
import dev.conclave.standalone.server.ServerPlan;
import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** The ports and the sockets: free to be taken before a server runs, and taken while it does. */
final class ListenerChecks {
    private static final String PORT = "port";
    private static final String SOCKETS = "sockets";

    private ListenerChecks() {}

    static List<CheckResult> ports(ServerPlan plan, boolean running) {
        return plan.ports().stream().map(port -> port(port, running)).toList();
    }

    static List<CheckResult> sockets(ServerPlan plan, Path home, boolean running) {
        boolean manager = plan.runs(SandboxManagerApplication.SERVICE);
        var needed = new ArrayList<String>();
        if (manager || plan.runs(BridgeApplication.SERVICE)) {
            needed.add(SocketNames.BRIDGE);
        }
        if (manager || plan.runs(GatewayApplication.SERVICE)) {
            needed.add(SocketNames.GATEWAY);
        }
        var folder = new SocketFolder(plan.socketFolder().orElse(home.resolve("run/sockets")));
        return running || needed.isEmpty()
                ? needed.stream().map(name -> connect(folder, name)).toList()
                : List.of(tryToBind(folder.path()));
    }

    private static CheckResult port(Port port, boolean running) {
        if (port.address().getPort() == 0) {
            return CheckResult.ok(PORT, "any free one");
        }
        try {
            port.requireFree();
            return running
                    ? CheckResult.warning(PORT, "The server does not listen on " + port + ". Restart it to apply that.")
                    : CheckResult.ok(PORT, port + " is free");
        } catch (IOException e) {
            return running
                    ? CheckResult.ok(PORT, port + " is in use")
                    : CheckResult.failed(PORT, String.valueOf(e.getMessage()));
        }
    }

    private static CheckResult connect(SocketFolder folder, String name) {
        Path socket = folder.path().resolve(name);
        try {
            folder.reach(name, SocketChannel::open).close();
            return CheckResult.ok(SOCKETS, socket + " answers");
        } catch (IOException e) {
            return CheckResult.failed(
                    SOCKETS,
                    socket + " does not answer (" + e.getMessage() + "). Restart the server that makes it; services"
                            + " that run apart need the same server.socket_folder.");
        }
    }

    /** Some file systems, such as network shares, cannot hold a socket. */
    private static CheckResult tryToBind(Path folder) {
        Path existing = HostChecks.nearestExisting(folder);
        String name = "trial-" + Tokens.random().substring(0, 8) + ".sock";
        try (var trial = ServerSocketChannel.open(StandardProtocolFamily.UNIX)) {
            new SocketFolder(existing).reach(name, trial::bind);
            Files.delete(existing.resolve(name));
            return CheckResult.ok(SOCKETS, "can be made in " + folder);
        } catch (IOException e) {
            return CheckResult.failed(
                    SOCKETS,
                    "No socket can be made in " + existing + " (" + e.getMessage()
                            + "). Set server.socket_folder to a folder of yours on a local disk.");
        }
    }
}
