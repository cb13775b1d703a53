package dev.conclave.acceptance;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.springframework.context.ConfigurableApplicationContext;

/** {@link SimulatedNode}s that take the place of a server's own manager. */
final class SimulatedFleet implements AutoCloseable {
    final SimulatedSandbox.Crowd crowd;
    private final BenchServer server;
    private final List<ConfigurableApplicationContext> nodes = new ArrayList<>();

    SimulatedFleet(BenchServer server) {
        this.server = server;
        crowd = new SimulatedSandbox.Crowd(server.user.home().resolve("run/sockets"));
        String own = server.api.get("/status").at("/managers/0/node").asString();
        server.api.send("POST", "/admin/managers/" + own + "/drain", "");
    }

    void growTo(int count, int slotsEach) throws IOException {
        while (nodes.size() < count) {
            nodes.add(SimulatedNode.start(
                    server.user, "node-" + nodes.size(), new SimulatedNode.Settings(crowd, slotsEach)));
        }
        Waiting.patiently()
                .until(() -> server.api.get("/status").path("managers").size() > nodes.size());
    }

    /** It ends the server too, by a signal, since the command would first cancel each of the queued runs. */
    @Override
    public void close() throws IOException {
        nodes.parallelStream().forEach(ConfigurableApplicationContext::close);
        ProcessHandle process = server.user.serverProcess();
        process.destroy();
        process.onExit().join();
    }
}
