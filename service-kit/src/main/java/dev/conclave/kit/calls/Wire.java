package dev.conclave.kit.calls;

import java.io.BufferedInputStream;
import java.io.Closeable;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.ProtocolException;
import java.net.Socket;
import java.nio.ByteBuffer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A connection that carries packets, each as its type, its length and its bytes. One thread reads; any may write or close. */
public final class Wire implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Wire.class);

    private final DataInputStream in;
    private final OutputStream out;
    private final Closeable connection;

    public Wire(InputStream in, OutputStream out, Closeable connection) {
        this.in = new DataInputStream(new BufferedInputStream(in));
        this.out = out;
        this.connection = connection;
    }

    public static Wire over(Socket socket) throws IOException {
        socket.setTcpNoDelay(true);
        return new Wire(socket.getInputStream(), socket.getOutputStream(), socket);
    }

    public Packet read() throws IOException {
        return read(Packet.MOST_BYTES);
    }

    public Packet read(int mostBytes) throws IOException {
        char type = (char) in.readUnsignedByte();
        int length = in.readInt();
        if (length < 0 || length > mostBytes) {
            throw new ProtocolException("A packet is longer than " + mostBytes + " bytes");
        }
        byte[] payload = new byte[length];
        in.readFully(payload);
        return new Packet(type, payload);
    }

    public synchronized void write(Packet packet) throws IOException {
        out.write(ByteBuffer.allocate(1 + Integer.BYTES + packet.payload().length)
                .put((byte) packet.type())
                .putInt(packet.payload().length)
                .put(packet.payload())
                .array());
    }

    @Override
    public void close() {
        try {
            connection.close();
        } catch (IOException e) {
            LOG.debug("Could not close the connection of a call", e);
        }
    }
}
