package dev.conclave.runapi.calls;

import static java.util.Objects.requireNonNull;

import dev.conclave.kit.calls.CallRequest;
import dev.conclave.kit.calls.PacketConnection;
import dev.conclave.runapi.access.Caller;
import dev.conclave.runapi.access.OpenRequests;
import dev.conclave.runapi.http.QueryReader;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.websocket.DeploymentException;
import jakarta.websocket.server.ServerContainer;
import jakarta.websocket.server.ServerEndpointConfig;
import java.io.IOException;
import java.util.Map;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ResponseStatusException;

/** Opens a terminal. The sandbox is reached before the upgrade, so that a refusal is an ordinary problem document. */
@RestController
final class TerminalRoutes {
    private static final String PATH = "/api/v1/runs/{id}/agents/{name}/terminal";

    private final SandboxConnector sandboxes;
    private final OpenRequests openCalls;

    TerminalRoutes(SandboxConnector sandboxes, OpenRequests openCalls) {
        this.sandboxes = sandboxes;
        this.openCalls = openCalls;
    }

    @GetMapping(PATH)
    void terminal(
            @PathVariable String id,
            @PathVariable String name,
            Caller caller,
            HttpServletRequest request,
            HttpServletResponse response)
            throws IOException, InterruptedException, DeploymentException {
        requireHandshake(request);
        CallRequest.Terminal terminal = QueryReader.read(request, CallKeys::terminal);
        var container = (ServerContainer)
                requireNonNull(request.getServletContext().getAttribute(ServerContainer.class.getName()));
        PacketConnection wire =
                sandboxes.call(id, name, attempt -> new CallRequest(attempt, caller.id(), null, terminal));
        var socket = new TerminalSocket(wire);
        OpenRequests.Watch watch = openCalls.watch(caller, wire);
        Thread.ofVirtual().name("terminal").start(() -> {
            try (watch) {
                socket.relayOutput();
            }
        });
        container.upgradeHttpToWebSocket(request, response, configurationOf(socket), Map.of());
    }

    /** A browser sends its cookies with a handshake from any page, and lets that page read what follows. */
    private static void requireHandshake(HttpServletRequest request) {
        String origin = request.getHeader(HttpHeaders.ORIGIN);
        if (origin != null && !origin.replaceFirst("^https?://", "").equals(request.getHeader(HttpHeaders.HOST))) {
            throw new ResponseStatusException(HttpStatus.FORBIDDEN, "A page of another site may not open a terminal.");
        }
        if (!request.getMethod().equals("GET")
                || !"websocket".equalsIgnoreCase(request.getHeader(HttpHeaders.UPGRADE))
                || !"13".equals(request.getHeader("Sec-WebSocket-Version"))
                || request.getHeader("Sec-WebSocket-Key") == null) {
            throw new ResponseStatusException(
                    HttpStatus.BAD_REQUEST, "This route is a WebSocket. Open it with one, or with: conclave attach");
        }
    }

    private static ServerEndpointConfig configurationOf(TerminalSocket socket) {
        return ServerEndpointConfig.Builder.create(TerminalSocket.class, PATH)
                .configurator(new ServerEndpointConfig.Configurator() {
                    @Override
                    public <T> T getEndpointInstance(Class<T> type) {
                        return type.cast(socket);
                    }
                })
                .build();
    }
}
