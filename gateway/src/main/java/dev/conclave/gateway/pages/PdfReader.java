package dev.conclave.gateway.pages;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.conclave.gateway.http.ConnectionScope;
import dev.conclave.kit.text.Texts;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.security.DigestInputStream;
import java.security.MessageDigest;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/**
 * Gets the text of a PDF from a {@link PdfTextProgram}. A small file can ask a parser for any amount of memory and
 * time, and only a process of its own can be held to a limit on both.
 */
public final class PdfReader {
    private static final int MAX_BYTES = 32 << 20;

    private final Semaphore turns = new Semaphore(2, true);

    /** Servers often send a PDF as a mere download. */
    public static boolean isPdf(String contentType, byte[] start) {
        return contentType.toLowerCase(Locale.ROOT).startsWith("application/pdf")
                || new String(start, UTF_8).startsWith("%PDF-");
    }

    /** Reads the body to its end, through the digest. A cut of the scope ends the work. */
    public PageText read(InputStream body, MessageDigest digest, ConnectionScope scope) throws IOException {
        try {
            while (!turns.tryAcquire(100, TimeUnit.MILLISECONDS)) {
                if (scope.cause().isPresent()) {
                    throw new IOException(scope.cause().orElseThrow());
                }
            }
            try {
                return convert(new DigestInputStream(body, digest), scope);
            } finally {
                turns.release();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("the gateway is stopping");
        }
    }

    private static PageText convert(InputStream body, ConnectionScope scope) throws IOException, InterruptedException {
        var builder = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-Xmx256m",
                        "-XX:+UseSerialGC",
                        "-XX:TieredStopAtLevel=1",
                        "-XX:-UsePerfData",
                        "-XX:+ExitOnOutOfMemoryError",
                        "-Djava.awt.headless=true",
                        "-Dorg.apache.commons.logging.Log=org.apache.commons.logging.impl.NoOpLog",
                        "-cp",
                        System.getProperty("java.class.path"),
                        PdfTextProgram.class.getName())
                .redirectError(ProcessBuilder.Redirect.DISCARD);
        builder.environment().clear();
        Process program = builder.start();
        Closeable kill = program::destroyForcibly;
        try (kill) {
            scope.tie(kill);
            send(body, program);
            String output = new String(program.getInputStream().readAllBytes(), UTF_8);
            return switch (program.waitFor()) {
                case 0 -> pageOf(output);
                case PdfTextProgram.LOCKED -> throw new IOException("it is a PDF that needs a password");
                case PdfTextProgram.NO_TEXT -> throw new IOException("it is a PDF with no text, such as a scan");
                default -> throw new IOException("it is a PDF that is damaged, or needs more than 256 MiB to read");
            };
        } finally {
            scope.untie(kill);
        }
    }

    private static void send(InputStream body, Process program) throws IOException {
        try (OutputStream input = program.getOutputStream()) {
            byte[] buffer = new byte[64 * 1024];
            long sent = 0;
            for (int read = body.read(buffer); read >= 0; read = body.read(buffer)) {
                sent += read;
                if (sent > MAX_BYTES) {
                    throw new IOException("it is a PDF of more than 32 MiB. Download it through the proxy");
                }
                input.write(buffer, 0, read);
            }
        }
    }

    private static PageText pageOf(String output) {
        String[] titleAndText = output.split("\n", 2);
        return new PageText(Texts.shorten(titleAndText[0], 500), titleAndText[1].strip(), List.of());
    }
}
