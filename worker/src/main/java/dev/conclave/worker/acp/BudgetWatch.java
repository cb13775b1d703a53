package dev.conclave.worker.acp;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.conclave.protocol.Sentences;
import dev.conclave.worker.agent.AgentMessage;
import dev.conclave.worker.agent.Session;
import dev.conclave.worker.agent.Transcript;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.util.HashMap;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Passes an agent's model calls on to the gateway, and notices the reply that says that the budget is spent. Several
 * agents take that reply for a rate limit and retry it for minutes, of which the protocol tells nothing. The gateway
 * enforces the budget either way.
 */
final class BudgetWatch implements AutoCloseable {
    /** An error's head, and the start of its body. A model's own words cannot match, since JSON has no bare line break. */
    private static final Pattern REFUSAL = Pattern.compile("HTTP/1\\.[01] (?:402|429) [^\r]*+\r\n(?:[^\r]++\r\n)*+\r\n"
            + "(?s:(?!HTTP/1).){0,300}?(" + Sentences.BUDGET_EXHAUSTED + "[^\"]*+)\"");

    private static final int REMEMBERED_CHARACTERS = 4096;

    private final String gateway;
    private final ServerSocket listener;
    private volatile @Nullable String refusal;

    BudgetWatch(String gateway) throws IOException {
        this.gateway = gateway;
        listener = new ServerSocket(0, 64, InetAddress.ofLiteral("127.0.0.1"));
        start(this::acceptAll);
    }

    /** The session with its model calls sent through here, and a transcript that stops the agent at the refusal. */
    Session around(Session session) {
        String address = "http://127.0.0.1:" + listener.getLocalPort();
        var variables = new HashMap<>(session.environment());
        variables.replaceAll((name, value) -> name.endsWith("_BASE_URL") ? value.replace(gateway, address) : value);
        Transcript stopping = new Transcript() {
            @Override
            public void add(AgentMessage message) {
                session.transcript().add(message);
            }

            @Override
            public boolean isFull() {
                return refusal != null || session.transcript().isFull();
            }
        };
        return new Session(
                session.assignment(),
                session.workspace(),
                session.directory(),
                session.scratch(),
                variables,
                address,
                stopping,
                session.inbox(),
                session.timing());
    }

    /** The gateway's words, once it has refused a call for want of money. */
    Optional<String> refusal() {
        return Optional.ofNullable(refusal);
    }

    @Override
    public void close() throws IOException {
        listener.close();
    }

    private interface SocketWork {
        void run() throws IOException;
    }

    private static void start(SocketWork work) {
        Thread.ofVirtual().start(() -> {
            try {
                work.run();
            } catch (IOException closed) {
                // One side has gone, which the other learns from its own socket.
            }
        });
    }

    private void acceptAll() throws IOException {
        while (true) {
            Socket agent = listener.accept();
            start(() -> relay(agent));
        }
    }

    private void relay(Socket agent) throws IOException {
        try (agent;
                var upstream = new Socket(Proxy.NO_PROXY)) {
            upstream.connect(new InetSocketAddress(
                    listener.getInetAddress(), URI.create(gateway).getPort()));
            agent.setTcpNoDelay(true);
            upstream.setTcpNoDelay(true);
            start(() -> {
                try (upstream) {
                    agent.getInputStream().transferTo(upstream.getOutputStream());
                }
            });
            InputStream replies = upstream.getInputStream();
            var recent = new StringBuilder();
            byte[] chunk = new byte[16 * 1024];
            for (int length = replies.read(chunk); length >= 0; length = replies.read(chunk)) {
                Matcher found = REFUSAL.matcher(recent.append(new String(chunk, 0, length, ISO_8859_1)));
                if (found.find()) {
                    refusal = found.group(1);
                }
                recent.delete(0, Math.max(0, recent.length() - REMEMBERED_CHARACTERS));
                agent.getOutputStream().write(chunk, 0, length);
            }
        }
    }
}
