package dev.conclave.kit.calls;

import dev.conclave.protocol.Packet;
import java.io.BufferedInputStream;
import java.io.Closeable;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.Socket;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A connection that carries packets. One thread reads; any may write or close. */
public final class PacketConnection implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(PacketConnection.class);

    private final DataInputStream in;
    private final OutputStream out;
    private final Closeable connection;

    public PacketConnection(InputStream in, OutputStream out, Closeable connection) {
        this.in = new DataInputStream(new BufferedInputStream(in));
        this.out = out;
        this.connection = connection;
    }

    public static PacketConnection over(Socket socket) throws IOException {
        socket.setTcpNoDelay(true);
        return new PacketConnection(socket.getInputStream(), socket.getOutputStream(), socket);
    }

    public Packet read() throws IOException {
        return read(Packet.MOST_BYTES);
    }

    public Packet read(int mostBytes) throws IOException {
        return Packet.read(in, mostBytes);
    }

    public synchronized void write(Packet packet) throws IOException {
        out.write(packet.encode());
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
