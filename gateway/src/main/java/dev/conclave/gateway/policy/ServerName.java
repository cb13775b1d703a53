package dev.conclave.gateway.policy;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.conclave.kit.hosts.HostName;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.Optional;

/** Does the start of a tunnel name the host that was allowed? On a shared address, another name is another site. */
public final class ServerName {
    /** No real ClientHello comes near this. */
    public static final int MAX_HELLO_BYTES = 64 * 1024;

    private static final int FIRST_RECORD_TYPE = 20;
    private static final int HANDSHAKE = 22;
    private static final int LAST_RECORD_TYPE = 24;
    private static final int SERVER_NAME_EXTENSION = 0;
    private static final PolicyDecision UNREADABLE =
            new PolicyDecision.Denied("server_name", "The TLS greeting could not be read");

    private ServerName() {}

    /**
     * Judges the first bytes from the client, of which there is at least one. Empty while more are needed.
     */
    public static Optional<PolicyDecision> check(HostName allowed, ByteBuffer start) {
        ByteBuffer records = start.slice();
        if (records.get(0) < FIRST_RECORD_TYPE || records.get(0) > LAST_RECORD_TYPE) {
            return Optional.of(new PolicyDecision.Allowed("not TLS"));
        }
        // One message may be spread over any number of records.
        ByteBuffer message = ByteBuffer.allocate(records.remaining() + 4);
        while (message.position() < 4 + (message.getInt(0) & 0xFF_FFFF)) {
            if (records.remaining() < 5 || records.remaining() < 5 + records.getChar(records.position() + 3)) {
                return start.remaining() < MAX_HELLO_BYTES ? Optional.empty() : Optional.of(UNREADABLE);
            }
            if (take(records, 3).get() != HANDSHAKE) {
                return Optional.of(UNREADABLE);
            }
            message.put(take(records, records.getChar()));
        }
        try {
            return Optional.of(judge(allowed, message.slice(4, message.getInt(0) & 0xFF_FFFF)));
        } catch (BufferUnderflowException | IndexOutOfBoundsException | IllegalArgumentException e) {
            return Optional.of(UNREADABLE);
        }
    }

    private static PolicyDecision judge(HostName allowed, ByteBuffer hello) {
        take(hello, 2 + 32); // The version and the random bytes.
        take(hello, Byte.toUnsignedInt(hello.get())); // The session.
        take(hello, hello.getChar()); // The cipher suites.
        take(hello, Byte.toUnsignedInt(hello.get())); // The compression methods.
        ByteBuffer extensions = hello.hasRemaining() ? take(hello, hello.getChar()) : hello;
        while (extensions.hasRemaining()) {
            int type = extensions.getChar();
            ByteBuffer content = take(extensions, extensions.getChar());
            ByteBuffer names =
                    type == SERVER_NAME_EXTENSION ? take(content, content.getChar()) : ByteBuffer.allocate(0);
            while (names.hasRemaining()) {
                take(names, 1); // The kind of name.
                HostName name = HostName.parse(
                        UTF_8.decode(take(names, names.getChar())).toString());
                if (!name.equals(allowed)) {
                    return new PolicyDecision.Denied(
                            "server_name", "The TLS server name " + name + " differs from the allowed host " + allowed);
                }
            }
        }
        return new PolicyDecision.Allowed("no other server name");
    }

    private static ByteBuffer take(ByteBuffer buffer, int length) {
        ByteBuffer taken = buffer.slice(buffer.position(), length);
        buffer.position(buffer.position() + length);
        return taken;
    }
}
