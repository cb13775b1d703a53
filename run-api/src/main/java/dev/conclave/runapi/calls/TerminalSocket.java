package dev.conclave.runapi.calls;

import dev.conclave.kit.calls.CallOutcome;
import dev.conclave.kit.calls.JsonPackets;
import dev.conclave.kit.calls.PacketConnection;
import dev.conclave.kit.document.Document;
import dev.conclave.kit.document.InvalidDocumentException;
import dev.conclave.kit.text.Json;
import dev.conclave.protocol.Packet;
import jakarta.websocket.CloseReason;
import jakarta.websocket.Endpoint;
import jakarta.websocket.EndpointConfig;
import jakarta.websocket.MessageHandler;
import jakarta.websocket.RemoteEndpoint;
import jakarta.websocket.Session;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The WebSocket of one terminal. Binary messages are keys and output. A text is JSON: from the client a new size, and
 * from the server, last of all, how the terminal ended. It is public for the web server's sake.
 */
public final class TerminalSocket extends Endpoint {
    private static final Logger LOG = LoggerFactory.getLogger(TerminalSocket.class);
    private static final long UPGRADE_SECONDS = 10;

    /** The output may be going into a pager. */
    private static final Duration SLOW_READER = Duration.ofMinutes(10);

    private final PacketConnection wire;
    private final CompletableFuture<Session> opened = new CompletableFuture<>();

    TerminalSocket(PacketConnection wire) {
        this.wire = wire;
    }

    @Override
    public void onOpen(Session session, EndpointConfig configuration) {
        session.getUserProperties().put("org.apache.tomcat.websocket.BLOCKING_SEND_TIMEOUT", SLOW_READER.toMillis());
        MessageHandler.Partial<byte[]> keys = (bytes, _) -> send(new Packet(Packet.INPUT, bytes));
        MessageHandler.Whole<String> sizes = text -> resize(text, session);
        session.addMessageHandler(byte[].class, keys);
        session.addMessageHandler(String.class, sizes);
        opened.complete(session);
    }

    @Override
    public void onClose(Session session, CloseReason reason) {
        wire.close();
    }

    /** Returns when the terminal has ended, or its client has gone or never came. */
    void relayOutput() {
        try (wire;
                Session session = opened.get(UPGRADE_SECONDS, TimeUnit.SECONDS)) {
            RemoteEndpoint.Basic client = session.getBasicRemote();
            CallOutcome end = new CallOutput(wire).relay(packet -> {
                if (packet.type() == Packet.TICK) {
                    client.sendPing(ByteBuffer.allocate(0));
                } else {
                    client.sendBinary(ByteBuffer.wrap(packet.payload()));
                }
            });
            client.sendText(Json.MAPPER.writeValueAsString(end));
        } catch (IOException | IllegalStateException | InterruptedException | ExecutionException | TimeoutException e) {
            LOG.atDebug().addKeyValue("cause", e.toString()).log("The client of a terminal has gone");
        }
    }

    private void resize(String text, Session session) {
        try {
            send(JsonPackets.of(
                    Packet.RESIZE, Document.parse(text, "message", 2).read(CallKeys::size)));
        } catch (InvalidDocumentException invalid) {
            try {
                session.close(new CloseReason(
                        CloseReason.CloseCodes.CANNOT_ACCEPT,
                        "A text must be a size, such as {\"rows\": 24, \"columns\": 80}. Send keys as binary."));
            } catch (IOException e) {
                wire.close();
            }
        }
    }

    private void send(Packet packet) {
        try {
            wire.write(packet);
        } catch (IOException bridgeHasGone) {
            // The relay of the output finds that too, and tells the client.
        }
    }
}
