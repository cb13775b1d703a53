package dev.conclave.audit.proof;

import java.util.Base64;
import java.util.List;
import java.util.regex.Pattern;

/** The text form of a key, as OpenSSL reads and writes it. */
final class Pem {
    private Pem() {}

    static String encode(String label, byte[] der) {
        return "-----BEGIN %s-----\n%s\n-----END %s-----\n"
                .formatted(label, Base64.getEncoder().encodeToString(der), label);
    }

    /** Every block with that label. Throws {@link IllegalArgumentException} if the text has none. */
    static List<byte[]> decode(String label, String text) {
        List<byte[]> blocks = Pattern.compile("-----BEGIN " + label + "-----([^-]+)-----END " + label + "-----")
                .matcher(text)
                .results()
                .map(block -> Base64.getMimeDecoder().decode(block.group(1)))
                .toList();
        if (blocks.isEmpty()) {
            throw new IllegalArgumentException("it has no line -----BEGIN " + label + "-----");
        }
        return blocks;
    }
}
