package dev.conclave.kit.blobs;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.conclave.kit.text.Texts;
import dev.conclave.schemas.LargeValue;
import java.io.InputStreamReader;
import java.io.Reader;
import java.io.StringReader;
import java.io.UncheckedIOException;
import java.nio.file.NoSuchFileException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.avro.Schema;
import org.apache.avro.generic.IndexedRecord;

/**
 * Moves large text between records and the blob store. A field that may be large is a union of a string and a
 * {@link LargeValue}, which Avro types as {@code Object}: set it to a string, and read it with {@link #open}, or with
 * {@link #whole} where its size is known to be modest.
 */
public final class LargeValues {
    /** The most bytes of one text that travel in a record. */
    public static final int INLINE_BYTES = 64 * 1024;

    /** How many characters of a larger text travel instead. */
    public static final int PREVIEW_CHARACTERS = 2048;

    private static final String CUT = "… [cut at 64 KiB]";

    private final BlobStore blobs;

    public LargeValues(BlobStore blobs) {
        this.blobs = blobs;
    }

    /** The whole text of a field that is a string or a {@link LargeValue}. */
    public String whole(Object field) {
        return field instanceof LargeValue large ? new String(blobs.read(large.getSha256()), UTF_8) : field.toString();
    }

    /** The same text as a stream, which the caller closes. */
    public Reader open(Object field) {
        return field instanceof LargeValue large
                ? new InputStreamReader(blobs.open(large.getSha256()), UTF_8)
                : new StringReader(field.toString());
    }

    /** The text itself if it can travel in a record, and otherwise a {@link LargeValue}, so that it can be let go. */
    public Object fieldOf(String text) {
        // Cleaning can triple the size of a text, so it comes before the measuring.
        return text.length() > INLINE_BYTES || Texts.exceeds(Texts.clean(text), INLINE_BYTES)
                ? store(text, PREVIEW_CHARACTERS)
                : text;
    }

    /** Fails as reading the value would, unless the store has it. */
    void requireStored(LargeValue value) {
        if (blobs.find(value.getSha256()).isEmpty()) {
            throw new UncheckedIOException(
                    "Could not read the blob " + value.getSha256(), new NoSuchFileException(value.getSha256()));
        }
    }

    /**
     * Cleans every text in the record, in place, and moves each one of more than {@code inlineBytes} to the blob store.
     * A field that cannot refer to a blob is cut at {@link #INLINE_BYTES} instead, with a mark.
     */
    public void bound(IndexedRecord record, int inlineBytes) {
        for (Schema.Field field : record.getSchema().getFields()) {
            Object value = record.get(field.pos());
            if (value != null) {
                record.put(field.pos(), bounded(value, field.schema(), inlineBytes));
            }
        }
    }

    private Object bounded(Object value, Schema schema, int inlineBytes) {
        int previewCharacters = Math.min(PREVIEW_CHARACTERS, inlineBytes / 4);
        return switch (value) {
            case String text
            when mayBeLarge(schema) && Texts.exceeds(text, inlineBytes) -> store(text, previewCharacters);
            case String text ->
                Texts.clean(Texts.exceeds(text, INLINE_BYTES) ? Texts.head(text, INLINE_BYTES / 4) + CUT : text);
            case LargeValue large ->
                new LargeValue(Texts.head(large.getPreview(), previewCharacters), large.getSha256(), large.getBytes());
            case IndexedRecord record -> {
                bound(record, inlineBytes);
                yield record;
            }
            case List<?> items ->
                items.stream()
                        .map(item ->
                                bounded(item, branch(schema, Schema.Type.ARRAY).getElementType(), inlineBytes))
                        .toList();
            case Map<?, ?> entries -> {
                var clean = new LinkedHashMap<String, Object>();
                entries.forEach((key, item) -> clean.put(
                        Texts.clean(key.toString()),
                        bounded(item, branch(schema, Schema.Type.MAP).getValueType(), inlineBytes)));
                yield clean;
            }
            default -> value;
        };
    }

    private LargeValue store(String text, int previewCharacters) {
        BlobStore.Blob blob = blobs.put(CleanTextStream.of(text));
        return new LargeValue(Texts.clean(Texts.head(text, previewCharacters)), blob.sha256(), blob.bytes());
    }

    /** A list or a map that may be null has a union for its schema. */
    private static Schema branch(Schema schema, Schema.Type type) {
        return schema.isUnion() ? schema.getTypes().get(schema.getIndexNamed(type.getName())) : schema;
    }

    private static boolean mayBeLarge(Schema schema) {
        return schema.isUnion()
                && schema.getIndexNamed(LargeValue.getClassSchema().getFullName()) != null;
    }
}
