package dev.conclave.gateway.pages;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.Charset;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/** Decodes a document as browsers do. They read several labels as a wider set than the name says, and pages rely on it. */
final class WebCharsets {
    private static final int HEAD_BYTES = 8192;
    private static final String LABEL = "\\s*=\\s*[\"']?\\s*([a-z0-9][\\w.:-]*)";
    private static final Pattern IN_HEADER = Pattern.compile("(?i)charset" + LABEL);
    private static final Pattern IN_MARKUP =
            Pattern.compile("(?i)(?:\\A\\s*<\\?xml[^>]*?encoding|<meta\\s[^>]*?charset)" + LABEL);

    /** By Java's own name for a label, or by the label where Java has none. */
    private static final Map<String, String> WIDER = Map.ofEntries(
            Map.entry("us-ascii", "windows-1252"),
            Map.entry("iso-8859-1", "windows-1252"),
            Map.entry("iso-8859-9", "windows-1254"),
            Map.entry("iso-8859-8-i", "ISO-8859-8"),
            Map.entry("tis-620", "x-windows-874"),
            Map.entry("x-iso-8859-11", "x-windows-874"),
            Map.entry("gb2312", "GB18030"),
            Map.entry("gbk", "GB18030"),
            Map.entry("x-gbk", "GB18030"),
            Map.entry("shift_jis", "windows-31j"),
            Map.entry("euc-jp", "x-eucJP-Open"),
            Map.entry("iso-2022-jp", "x-windows-iso2022jp"),
            Map.entry("euc-kr", "x-windows-949"),
            Map.entry("big5", "x-MS950-HKSCS"),
            Map.entry("macintosh", "x-MacRoman"),
            Map.entry("utf-16", "UTF-16LE"));

    private WebCharsets() {}

    /** A byte order mark decides, then the header, then the document's own declaration. */
    static String decode(byte[] body, String contentType) {
        String head = new String(body, 0, Math.min(body.length, HEAD_BYTES), ISO_8859_1);
        Charset charset = markedBy(head)
                .or(() -> labelled(IN_HEADER, contentType))
                .or(() -> declaredIn(head))
                .orElseGet(() -> isUtf8(body) ? UTF_8 : Charset.forName("windows-1252"));
        String text = new String(body, charset);
        return text.startsWith("\uFEFF") ? text.substring(1) : text;
    }

    private static Optional<Charset> markedBy(String head) {
        return Map.of("\u00EF\u00BB\u00BF", UTF_8, "\u00FF\u00FE", UTF_16LE, "\u00FE\u00FF", UTF_16BE)
                .entrySet()
                .stream()
                .filter(mark -> head.startsWith(mark.getKey()))
                .map(Map.Entry::getValue)
                .findFirst();
    }

    /** A declaration that could be read one byte a letter is wrong if it says UTF-16. */
    private static Optional<Charset> declaredIn(String head) {
        return head.stripLeading().startsWith("<")
                ? labelled(IN_MARKUP, head.replaceAll("(?s)<!--.*?-->", ""))
                        .filter(charset -> !charset.name().startsWith("UTF-16"))
                : Optional.empty();
    }

    private static Optional<Charset> labelled(Pattern form, String text) {
        return form.matcher(text)
                .results()
                .map(match -> match.group(1))
                .map(label ->
                        Charset.isSupported(label) ? Charset.forName(label).name() : label)
                .map(name -> WIDER.getOrDefault(name.toLowerCase(Locale.ROOT), name))
                .filter(Charset::isSupported)
                .map(Charset::forName)
                .findFirst();
    }

    /** The body may have been cut inside its last character. */
    private static boolean isUtf8(byte[] body) {
        return !UTF_8.newDecoder()
                .decode(ByteBuffer.wrap(body), CharBuffer.allocate(body.length), false)
                .isError();
    }
}
