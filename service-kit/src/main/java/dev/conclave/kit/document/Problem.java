package dev.conclave.kit.document;

/**
 * One fault in a document.
 *
 * @param source the name of the document
 * @param line from 1; 0 where the fault has no place
 * @param field a path such as {@code agents[0].name}; empty for the document as a whole
 * @param message what is wrong, and how to mend it
 */
public record Problem(String source, int line, String field, String message) {
    private static final String OVERFLOW = "has more faults than are shown; mend these first";

    /** The last of a list that was cut short. */
    public static Problem overflow(String source) {
        return new Problem(source, 0, "", OVERFLOW);
    }

    public boolean isOverflow() {
        return message.equals(OVERFLOW);
    }

    @Override
    public String toString() {
        return source + (line > 0 ? ":" + line : "") + ": " + (field.isEmpty() ? "" : field + ": ") + message;
    }
}
