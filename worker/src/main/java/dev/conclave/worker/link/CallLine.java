package dev.conclave.worker.link;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.conclave.worker.agent.Sandbox;
import java.io.BufferedInputStream;
import java.io.Closeable;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;

/** The connection of one command or terminal, which the bridge has asked for. A packet is a type, a length and bytes. */
public final class CallLine implements Closeable {
    /** The most that the bridge takes in one packet. */
    public static final int PACKET_BYTES = 32 * 1024;

    public static final char INPUT = 'I';
    public static final char RESIZE = 'W';
    public static final char OUTPUT = 'O';
    public static final char ERRORS = 'E';
    private static final char EXIT = 'X';

    @SuppressWarnings("ArrayRecordComponent") // It is never compared.
    public record Packet(char type, byte[] payload) {
        public String text() {
            return new String(payload, UTF_8);
        }
    }

    private final SocketChannel channel;
    private final DataInputStream in;
    private final OutputStream out;

    private CallLine(SocketChannel channel) {
        this.channel = channel;
        in = new DataInputStream(new BufferedInputStream(Channels.newInputStream(channel)));
        out = Channels.newOutputStream(channel);
    }

    public static CallLine open(Sandbox sandbox, String id) throws IOException {
        var line = new CallLine(
                SocketChannel.open(UnixDomainSocketAddress.of(sandbox.sockets().resolve("bridge.sock"))));
        try {
            line.out.write(
                    ("CONCLAVE-CALL " + BridgeLink.PROTOCOL + " " + sandbox.token() + " " + id + "\n").getBytes(UTF_8));
            return line;
        } catch (IOException e) {
            line.close();
            throw e;
        }
    }

    /** The first packet is the request, as JSON. */
    public Packet read() throws IOException {
        char type = (char) in.readUnsignedByte();
        byte[] payload = new byte[in.readInt()];
        in.readFully(payload);
        return new Packet(type, payload);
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
        for (int sent = 0; sent < length; sent += PACKET_BYTES) {
            int part = Math.min(PACKET_BYTES, length - sent);
            out.write(ByteBuffer.allocate(1 + Integer.BYTES + part)
                    .put((byte) type)
                    .putInt(part)
                    .put(bytes, sent, part)
                    .array());
        }
    }

    public void write(char type, String text) throws IOException {
        byte[] bytes = text.getBytes(UTF_8);
        write(type, bytes, bytes.length);
    }

    public void writeExit(int status) throws IOException {
        write(EXIT, Integer.toString(status));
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
