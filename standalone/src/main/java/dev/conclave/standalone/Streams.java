package dev.conclave.standalone;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.PrintWriter;

/** The standard streams in UTF-8, whatever the locale. */
final class Streams {
    private Streams() {}

    static PrintWriter out() {
        return new PrintWriter(System.out, true, UTF_8);
    }

    static PrintWriter err() {
        return new PrintWriter(System.err, true, UTF_8);
    }
}
