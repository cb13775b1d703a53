package dev.conclave.protocol.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.regex.Pattern;

/** Turns a text file's bytes into text, however it was saved. No one library call reads all of these encodings. */
public final class SavedText {
    private static final Charset WESTERN = Charset.forName("windows-1252");

    /** Western text has a few accents among ASCII; text in another legacy encoding has whole runs of high bytes. */
    private static final Pattern NOT_WESTERN = Pattern.compile("[^\\x00-\\x7F]{3}|\\uFFFD");

    private SavedText() {}

    /**
     * The text of a file in UTF-8, UTF-16, UTF-32 or Windows-1252, with no byte-order mark and with LF line ends.
     *
     * @throws UndecodableTextException if it is in none of those
     */
    public static String decode(byte[] bytes) throws UndecodableTextException {
        Charset charset = unicodeOf(bytes);
        String text;
        try {
            text = charset.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
        } catch (CharacterCodingException e) {
            text = new String(bytes, WESTERN);
            String lenient = new String(bytes, charset);
            boolean partlyUnicode = lenient.chars().anyMatch(c -> c > 0x7F && c != '\uFFFD');
            if (!charset.equals(UTF_8)
                    || partlyUnicode
                    || NOT_WESTERN.matcher(text).find()) {
                int line = (int) lenient.substring(0, lenient.indexOf('\uFFFD') + 1)
                        .lines()
                        .count();
                throw new UndecodableTextException(line, "is not valid " + charset + "; save it as UTF-8");
            }
        }
        return (text.startsWith("\uFEFF") ? text.substring(1) : text)
                .replace("\r\n", "\n")
                .replace('\r', '\n');
    }

    /** By the mark, or by where the zero bytes of a leading ASCII character fall. */
    private static Charset unicodeOf(byte[] bytes) {
        if (bytes.length >= 4 && bytes[0] == 0 && bytes[1] == 0) {
            return StandardCharsets.UTF_32BE;
        }
        if (bytes.length >= 4 && bytes[2] == 0 && bytes[3] == 0) {
            return StandardCharsets.UTF_32LE;
        }
        if (bytes.length >= 2 && (bytes[0] == 0 || (bytes[0] == (byte) 0xFE && bytes[1] == (byte) 0xFF))) {
            return StandardCharsets.UTF_16BE;
        }
        if (bytes.length >= 2 && (bytes[1] == 0 || (bytes[0] == (byte) 0xFF && bytes[1] == (byte) 0xFE))) {
            return StandardCharsets.UTF_16LE;
        }
        return UTF_8;
    }
}
