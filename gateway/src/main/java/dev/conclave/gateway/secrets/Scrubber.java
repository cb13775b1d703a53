package dev.conclave.gateway.secrets;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.conclave.kit.text.Json;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.URLEncoder;
import java.util.Arrays;
import java.util.Base64;
import java.util.Collection;
import java.util.List;
import java.util.function.IntConsumer;
import java.util.stream.Stream;

/**
 * Masks secrets as written, and as JSON, a URL or Base64 would spell them. A mask is as long as what it hides, so a
 * {@code Content-Length} stays true.
 */
public final class Scrubber {
    /** Anything shorter is a placeholder such as "ollama", and masking it would damage ordinary text. */
    private static final int SHORTEST = 8;

    private static final String MARK = "[redacted]";

    /** Bytes as Latin-1 text, for the sake of the JVM's fast {@code indexOf}. */
    private volatile List<String> spellings = List.of();

    public Scrubber(Collection<Secret> secrets) {
        add(secrets);
    }

    /** The earlier secrets stay masked: a key that was replaced may still be valid, or in a reply under way. */
    public synchronized void add(Collection<Secret> secrets) {
        Stream<String> added = secrets.stream()
                .map(Secret::value)
                .filter(value -> value.length() >= SHORTEST)
                .flatMap(Scrubber::spellingsOf)
                .map(spelling -> new String(spelling.getBytes(UTF_8), ISO_8859_1));
        spellings = Stream.concat(spellings.stream(), added).distinct().toList();
    }

    public String scrub(String text) {
        return new String(scrub(text.getBytes(UTF_8)), UTF_8);
    }

    public byte[] scrub(byte[] bytes) {
        byte[] masked = bytes.clone();
        mask(new String(bytes, ISO_8859_1), masked);
        return masked;
    }

    /**
     * Copies the stream, flushing after each read. Only an end that may be the start of a secret is held back.
     *
     * @param passed told the size of each piece that was written
     */
    public void copy(InputStream from, OutputStream to, IntConsumer passed) throws IOException {
        byte[] buffer = new byte[64 * 1024];
        String held = "";
        byte[] heldMasked = new byte[0];
        for (int read = from.read(buffer); read >= 0; read = from.read(buffer)) {
            String window = held + new String(buffer, 0, read, ISO_8859_1);
            byte[] masked = Arrays.copyOf(heldMasked, window.length());
            System.arraycopy(buffer, 0, masked, held.length(), read);
            mask(window, masked);
            int safe = window.length() - unfinished(window);
            to.write(masked, 0, safe);
            to.flush();
            passed.accept(safe);
            held = window.substring(safe);
            heldMasked = Arrays.copyOfRange(masked, safe, masked.length);
        }
        to.write(heldMasked);
        passed.accept(heldMasked.length);
    }

    private void mask(String original, byte[] masked) {
        for (String spelling : spellings) {
            for (int at = original.indexOf(spelling); at >= 0; at = original.indexOf(spelling, at + 1)) {
                Arrays.fill(masked, at, at + spelling.length(), (byte) '*');
                if (spelling.length() >= MARK.length()) {
                    System.arraycopy(MARK.getBytes(UTF_8), 0, masked, at, MARK.length());
                }
            }
        }
    }

    /** The length of the longest end of the window with which a secret starts. */
    private int unfinished(String window) {
        int longest = 0;
        for (String spelling : spellings) {
            for (int length = Math.min(spelling.length() - 1, window.length()); length > longest; length--) {
                if (window.regionMatches(window.length() - length, spelling, 0, length)) {
                    longest = length;
                }
            }
        }
        return longest;
    }

    private static Stream<String> spellingsOf(String secret) {
        String quoted = Json.MAPPER.writeValueAsString(secret);
        String escaped = quoted.substring(1, quoted.length() - 1);
        return Stream.of(
                secret,
                escaped,
                escaped.replace("/", "\\/"),
                URLEncoder.encode(secret, UTF_8),
                Base64.getEncoder().withoutPadding().encodeToString(secret.getBytes(UTF_8)));
    }
}
