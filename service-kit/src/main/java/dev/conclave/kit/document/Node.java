package dev.conclave.kit.document;

import java.util.List;
import java.util.Map;

/** A parsed value with its place. A scalar keeps its text: only the field that reads it knows its type. */
sealed interface Node {
    Place place();

    record Place(String source, int line) {
        InvalidDocumentException fault(String message) {
            return new InvalidDocumentException(source, line, message);
        }
    }

    record Absent(Place place) implements Node {}

    record Scalar(Place place, String text, boolean quoted) implements Node {}

    record Sequence(Place place, List<Node> items) implements Node {}

    /** Each entry's place is that of its key. */
    record Mapping(Place place, Map<String, Node> entries) implements Node {}
}
