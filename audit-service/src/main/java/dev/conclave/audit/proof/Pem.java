package dev.conclave.audit.proof;

import java.util.Base64;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The text form of a key, as OpenSSL reads and writes it. */
final class Pem {
    private Pem() {}

    static String encode(String label, byte[] der) {
        return "-----BEGIN %s-----\n%s\n-----END %s-----\n"
                .formatted(label, Base64.getEncoder().encodeToString(der), label);
    }

    /** Throws {@link IllegalArgumentException} if the text has no block with that label. */
    static byte[] decode(String label, String text) {
        Matcher block = Pattern.compile("-----BEGIN " + label + "-----([^-]+)-----END " + label + "-----")
                .matcher(text);
        if (!block.find()) {
            throw new IllegalArgumentException("it has no line -----BEGIN " + label + "-----");
        }
        return Base64.getMimeDecoder().decode(block.group(1));
    }
}
