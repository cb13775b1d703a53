package dev.conclave.kit.blobs;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.conclave.kit.text.Texts;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.util.Enumeration;

/** A text as UTF-8, {@linkplain Texts#clean cleaned} a piece at a time so that no second copy of it is made. */
final class CleanTextStream {
    private static final int PIECE_CHARACTERS = 32 * 1024;

    private CleanTextStream() {}

    @SuppressWarnings("JdkObsolete") // SequenceInputStream takes nothing else.
    static InputStream of(String text) {
        return new SequenceInputStream(new Enumeration<InputStream>() {
            private int start;

            @Override
            public boolean hasMoreElements() {
                return start < text.length();
            }

            @Override
            public InputStream nextElement() {
                int end = Math.min(text.length(), start + PIECE_CHARACTERS);
                if (end < text.length() && Character.isHighSurrogate(text.charAt(end - 1))) {
                    end--;
                }
                String piece = Texts.clean(text.substring(start, end));
                start = end;
                return new ByteArrayInputStream(piece.getBytes(UTF_8));
            }
        });
    }
}
