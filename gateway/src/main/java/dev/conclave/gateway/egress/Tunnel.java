package dev.conclave.gateway.egress;

import dev.conclave.gateway.http.ConnectionScope;
import dev.conclave.gateway.http.Exchange;
import dev.conclave.gateway.policy.PolicyDecision;
import dev.conclave.gateway.policy.ServerName;
import dev.conclave.kit.hosts.HostName;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;

/** Moves bytes both ways between a sandbox and a host, once the first ones have shown no other TLS server name. */
final class Tunnel {
    private static final int BUFFER = 256 * 1024;

    /** When one side has finished, how long the other may stay silent. */
    private static final Duration LINGER = Duration.ofSeconds(60);

    private interface Direction {
        void move(ByteBuffer buffer) throws IOException;
    }

    private final Exchange.Raw client;
    private final SocketChannel upstream;
    private final HostName host;
    private final ConnectionScope scope;
    private final EgressRecord record;
    private final CountDownLatch directions = new CountDownLatch(2);

    Tunnel(Exchange.Raw client, SocketChannel upstream, HostName host, ConnectionScope scope, EgressRecord record) {
        this.client = client;
        this.upstream = upstream;
        this.host = host;
        this.scope = scope;
        this.record = record;
    }

    /** Returns when both directions have ended. A fault in one cuts the tether, and so the other. */
    void run() {
        Thread.ofVirtual()
                .name("gateway-tunnel")
                .start(() -> run(buffer -> pump(upstream, client.channel(), buffer, record.bytesIn)));
        run(buffer -> {
            inspectStart(buffer);
            pump(client.channel(), upstream, buffer, record.bytesOut);
        });
    }

    private void run(Direction direction) {
        try (Arena arena = Arena.ofConfined()) {
            direction.move(arena.allocate(BUFFER).asByteBuffer());
        } catch (IOException e) {
            scope.cut(scope.explain(e));
        } finally {
            directions.countDown();
        }
        try {
            long moved = moved();
            while (!directions.await(LINGER.toMillis(), TimeUnit.MILLISECONDS)) {
                if (moved == moved()) {
                    scope.cut("one side closed, and the other fell silent");
                }
                moved = moved();
            }
        } catch (InterruptedException e) {
            scope.cut("the gateway stopped");
            Thread.currentThread().interrupt();
        }
    }

    /** Leaves what it has read in the buffer. */
    private void inspectStart(ByteBuffer buffer) throws IOException {
        buffer.put(client.readAhead());
        while (true) {
            Optional<PolicyDecision> verdict = buffer.position() == 0
                    ? Optional.empty()
                    : ServerName.check(host, buffer.slice(0, buffer.position()));
            if (verdict.isPresent() && verdict.get() instanceof PolicyDecision.Denied denied) {
                record.note(denied);
                throw new IOException(denied.reason());
            }
            if (verdict.isPresent()) {
                return;
            }
            if (client.channel().read(buffer) < 0) {
                buffer.clear();
                return;
            }
        }
    }

    private static void pump(SocketChannel from, SocketChannel to, ByteBuffer buffer, AtomicLong count)
            throws IOException {
        do {
            buffer.flip();
            while (buffer.hasRemaining()) {
                count.addAndGet(to.write(buffer));
            }
        } while (from.read(buffer.clear()) >= 0);
        to.shutdownOutput();
    }

    private long moved() {
        return record.bytesIn.get() + record.bytesOut.get();
    }
}
