package dev.conclave.worker.link;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.conclave.protocol.Greetings;
import dev.conclave.protocol.Packet;
import dev.conclave.protocol.SocketNames;
import dev.conclave.worker.agent.WorkerEnvironment;
import java.io.BufferedInputStream;
import java.io.Closeable;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;
import java.util.Arrays;

/** The connection of one command or terminal, which the bridge has asked for. */
public final class CallConnection implements Closeable {
    private final SocketChannel channel;
    private final DataInputStream in;
    private final OutputStream out;

    private CallConnection(SocketChannel channel) {
        this.channel = channel;
        in = new DataInputStream(new BufferedInputStream(Channels.newInputStream(channel)));
        out = Channels.newOutputStream(channel);
    }

    public static CallConnection open(WorkerEnvironment sandbox, String id) throws IOException {
        var line = new CallConnection(
                SocketChannel.open(UnixDomainSocketAddress.of(sandbox.sockets().resolve(SocketNames.BRIDGE))));
        try {
            line.out.write(Greetings.call(sandbox.token(), id));
            return line;
        } catch (IOException e) {
            line.close();
            throw e;
        }
    }

    /** The first packet is the request, as JSON. */
    public Packet read() throws IOException {
        return Packet.read(in, Integer.MAX_VALUE);
    }

    /** Returns when the bridge has hung up: it has passed everything on, or nobody waits for the rest. */
    public void awaitHangUp() {
        try {
            in.transferTo(OutputStream.nullOutputStream());
        } catch (IOException broken) {
            // That is a hang-up too.
        }
    }

    public synchronized void write(char type, byte[] bytes, int length) throws IOException {
        for (int sent = 0; sent < length; sent += Packet.MOST_BYTES) {
            int part = Math.min(Packet.MOST_BYTES, length - sent);
            out.write(new Packet(type, Arrays.copyOfRange(bytes, sent, sent + part)).encode());
        }
    }

    public void write(char type, String text) throws IOException {
        byte[] bytes = text.getBytes(UTF_8);
        write(type, bytes, bytes.length);
    }

    public void writeExit(int status) throws IOException {
        write(Packet.EXIT, Integer.toString(status));
    }

    @Override
    public void close() {
        try {
            channel.close();
        } catch (IOException alreadyBroken) {
            // Nothing is left to release.
        }
    }
}
