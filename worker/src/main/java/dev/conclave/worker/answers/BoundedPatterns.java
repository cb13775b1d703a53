package dev.conclave.worker.answers;

import com.networknt.schema.regex.RegularExpression;
import com.networknt.schema.regex.RegularExpressionFactory;
import java.util.regex.Pattern;

/**
 * Matches the patterns of one schema within a fixed amount of work. A pattern that backtracks, such as
 * {@code (.*a){20}$}, would otherwise take years on an answer of one line, and the JDK cannot interrupt it.
 */
final class BoundedPatterns implements RegularExpressionFactory {
    /** Well under a second. An ordinary pattern reads each character a few times, and is allowed that on top. */
    private static final long SPARE_READS = 30_000_000;

    private static final long READS_OF_EACH_CHARACTER = 20;

    static final class TooCostlyException extends RuntimeException {
        private static final long serialVersionUID = 1;

        private TooCostlyException(String pattern) {
            super("The pattern '" + pattern + "' in output_schema takes too long on this answer."
                    + " Write it so that no repeated part can match the same text in several ways.");
        }
    }

    private final class CountedText implements CharSequence {
        private final String text;
        private final String pattern;

        private CountedText(String text, String pattern) {
            this.text = text;
            this.pattern = pattern;
        }

        @Override
        public char charAt(int index) {
            if (readsLeft-- <= 0) {
                throw new TooCostlyException(pattern);
            }
            return text.charAt(index);
        }

        @Override
        public int length() {
            return text.length();
        }

        @Override
        public CharSequence subSequence(int start, int end) {
            return text.substring(start, end);
        }

        @Override
        public String toString() {
            return text;
        }
    }

    private long readsLeft = SPARE_READS;

    @Override
    public RegularExpression getRegularExpression(String source) {
        Pattern pattern = Pattern.compile(source);
        return text -> {
            readsLeft += READS_OF_EACH_CHARACTER * text.length();
            return pattern.matcher(new CountedText(text, source)).find();
        };
    }
}
