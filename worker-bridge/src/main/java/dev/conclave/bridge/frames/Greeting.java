package dev.conclave.bridge.frames;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.conclave.protocol.Greetings;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The line that opens a connection: {@code CONCLAVE-WORKER VERSION TOKEN}; {@code CONCLAVE-BLOB VERSION TOKEN SHA256} to
 * fetch a blob; or {@code CONCLAVE-CALL VERSION TOKEN ID} to answer a call.
 *
 * @param version that of the frames. A worker gives up at a frame that it does not know
 */
public record Greeting(
        String token, @Nullable String blob, @Nullable String call, int version) {
    /** A sandbox can outlive an upgrade of its bridge, so a version stays here for one release after its successor. */
    private static final List<String> VERSIONS = List.of("1", "2", Greetings.VERSION);

    private static final int LONGEST = 512;

    public boolean takesCalls() {
        return version >= 2;
    }

    public boolean takesMessages() {
        return version >= 3;
    }

    @Override
    public String toString() {
        return "A greeting";
    }

    /** Reads the line, and not a byte more. */
    public static Greeting read(InputStream in) throws IOException {
        var line = new ByteArrayOutputStream();
        for (int next = in.read(); next != '\n'; next = in.read()) {
            if (next < 0) {
                throw new EOFException();
            }
            if (line.size() == LONGEST) {
                throw new ViolationException("The greeting is too long");
            }
            line.write(next);
        }
        String[] words = line.toString(UTF_8).split(" ", 4);
        boolean fetches = words.length == 4 && words[0].equals(Greetings.BLOB);
        boolean answers = words.length == 4 && words[0].equals(Greetings.CALL);
        if (!fetches && !answers && (words.length != 3 || !words[0].equals(Greetings.WORKER))) {
            throw new ViolationException("This socket is for Conclave's worker");
        }
        if (!VERSIONS.contains(words[1])) {
            throw new ViolationException("This bridge speaks the protocol versions " + VERSIONS
                    + ". Run the sandbox manager and the bridge of one release");
        }
        return new Greeting(words[2], fetches ? words[3] : null, answers ? words[3] : null, Integer.parseInt(words[1]));
    }
}
