package dev.conclave.worker.terminal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.conclave.worker.agent.AgentMessage;
import dev.conclave.worker.agent.Transcript;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CodingErrorAction;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** Puts what a terminal shows into the transcript as plain lines, many to a message, about once a second. */
public final class Recorder implements AutoCloseable {
    private static final long INTERVAL_NANOS = Duration.ofSeconds(1).toNanos();
    private static final int MESSAGE_CHARACTERS = 16 * 1024;

    private final Transcript transcript;
    private final Screen screen;
    private final Escapes escapes;
    private final CharsetDecoder decoder = UTF_8.newDecoder().onMalformedInput(CodingErrorAction.REPLACE);
    private final List<String> batch = new ArrayList<>();

    private ByteBuffer undecoded = ByteBuffer.allocate(0);
    private int batchCharacters;
    private boolean inKey;
    private long lastLook = System.nanoTime();

    public Recorder(Transcript transcript, Size size) {
        this.transcript = transcript;
        screen = new Screen(size, this::add);
        escapes = new Escapes(screen);
    }

    /** To be called often, with no bytes too. */
    public synchronized void accept(byte[] output, int length) {
        undecoded = ByteBuffer.allocate(undecoded.remaining() + length)
                .put(undecoded)
                .put(output, 0, length)
                .flip();
        CharBuffer text = CharBuffer.allocate(undecoded.remaining());
        var _ = decoder.decode(undecoded, text, false);
        for (text.flip(); text.hasRemaining(); ) {
            escapes.accept(text.get());
        }
        if (System.nanoTime() - lastLook > INTERVAL_NANOS) {
            screen.tellSettled();
            send();
            lastLook = System.nanoTime();
        }
    }

    public synchronized void resize(Size size) {
        screen.resize(size);
    }

    @Override
    public synchronized void close() {
        screen.tellAll();
        send();
    }

    /** The bridge follows a private key from one message to the next only if each of its lines is a message. */
    private void add(String line) {
        inKey |= line.contains("-----BEGIN ");
        if (inKey || batchCharacters + line.length() > MESSAGE_CHARACTERS) {
            send();
        }
        batch.add(line);
        batchCharacters += line.length() + 1;
        inKey &= !line.contains("-----END ");
    }

    private void send() {
        String text = String.join("\n", batch);
        if (!text.isBlank()) {
            transcript.add(AgentMessage.of(AgentMessage.Kind.TERMINAL, text));
        }
        batch.clear();
        batchCharacters = 0;
    }
}
