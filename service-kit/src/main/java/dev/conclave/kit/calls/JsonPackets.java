package dev.conclave.kit.calls;

import dev.conclave.kit.text.Json;
import dev.conclave.protocol.Packet;
import java.net.ProtocolException;
import tools.jackson.core.JacksonException;

/** Packets that hold one of this package's records as JSON. */
public final class JsonPackets {
    private JsonPackets() {}

    public static Packet of(char type, Object value) {
        return new Packet(type, Json.MAPPER.writeValueAsBytes(value));
    }

    public static <T> T read(Packet packet, Class<T> form) throws ProtocolException {
        try {
            return Json.MAPPER.readValue(packet.payload(), form);
        } catch (JacksonException e) {
            throw new ProtocolException("A packet is not a " + form.getSimpleName());
        }
    }
}
