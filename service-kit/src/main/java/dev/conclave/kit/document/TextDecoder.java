package dev.conclave.kit.document;

import dev.conclave.protocol.text.SavedText;
import dev.conclave.protocol.text.UndecodableTextException;

/** {@link SavedText} for documents, whose faults all take one form. */
public final class TextDecoder {
    private TextDecoder() {}

    /**
     * The text of a document.
     *
     * @throws InvalidDocumentException if the bytes are in no encoding that is read
     */
    public static String decode(byte[] bytes, String source) {
        try {
            return SavedText.decode(bytes);
        } catch (UndecodableTextException e) {
            throw new InvalidDocumentException(source, e.line(), String.valueOf(e.getMessage()));
        }
    }
}
