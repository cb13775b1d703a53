package dev.conclave.gateway.models;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.OptionalInt;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.Inflater;
import java.util.zip.InflaterInputStream;

/**
 * Counts the page objects of a PDF in one pass. The file is an agent's and this process holds every secret, so no PDF
 * library interprets it, and what is inflated has a limit. A page that was saved twice counts twice.
 */
final class PdfPageCounter {
    private static final int MAX_INFLATED_BYTES = 16 << 20;
    private static final Pattern PAGE = Pattern.compile("/Type\\s*+/Page(?![A-Za-z0-9])");
    private static final Pattern STREAM_START = Pattern.compile("stream\r?\n");

    private PdfPageCounter() {}

    /** Empty if the bytes are no PDF, or if pages may be where they cannot be seen, as in an encrypted one. */
    static OptionalInt count(byte[] file) {
        String text = new String(file, ISO_8859_1);
        if (text.lastIndexOf("%PDF-", 1024) < 0) {
            return OptionalInt.empty();
        }
        int pages = pagesIn(text);
        int room = MAX_INFLATED_BYTES;
        Matcher start = STREAM_START.matcher(text);
        // Since PDF 1.5, objects may be packed into compressed streams.
        for (int at = text.indexOf("/ObjStm"); at >= 0 && start.find(at); at = text.indexOf("/ObjStm", at)) {
            try (var inflater = new Inflater()) {
                var packed = new ByteArrayInputStream(file, start.end(), file.length - start.end());
                byte[] objects = new InflaterInputStream(packed, inflater).readNBytes(room);
                if (!inflater.finished()) {
                    return OptionalInt.empty();
                }
                room -= objects.length;
                pages += pagesIn(new String(objects, ISO_8859_1));
                at = start.end() + (int) inflater.getBytesRead();
            } catch (IOException unreadable) {
                return OptionalInt.empty();
            }
        }
        return pages == 0 ? OptionalInt.empty() : OptionalInt.of(pages);
    }

    private static int pagesIn(String objects) {
        return (int) PAGE.matcher(objects).results().count();
    }
}
