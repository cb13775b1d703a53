package dev.conclave.runapi.calls;

import dev.conclave.kit.calls.CallOutcome;
import dev.conclave.kit.calls.JsonPackets;
import dev.conclave.kit.calls.PacketConnection;
import dev.conclave.protocol.Packet;
import java.io.IOException;
import java.time.Duration;

/** What a bridge sends in a call that it has accepted. */
record CallOutput(PacketConnection wire) {
    interface Receiver {
        void accept(Packet packet) throws IOException;
    }

    /**
     * Gives each piece of output and each tick to the receiver, up to the end. A bridge that is lost is an end too.
     *
     * @throws IOException only from the receiver
     */
    CallOutcome relay(Receiver receiver) throws IOException {
        long startNanos = System.nanoTime();
        while (true) {
            Packet packet;
            try {
                packet = wire.read();
                if (packet.type() == Packet.EXIT) {
                    return JsonPackets.read(packet, CallOutcome.class);
                }
            } catch (IOException e) {
                return new CallOutcome(
                        CallOutcome.BROKEN,
                        null,
                        Duration.ofNanos(System.nanoTime() - startNanos).toMillis());
            }
            receiver.accept(packet);
        }
    }
}
