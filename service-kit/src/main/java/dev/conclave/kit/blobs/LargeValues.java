package dev.conclave.kit.blobs;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.conclave.kit.text.Texts;
import dev.conclave.schemas.LargeValue;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.avro.Schema;
import org.apache.avro.generic.IndexedRecord;
import org.jspecify.annotations.Nullable;

/**
 * Moves large text between records and the blob store. A field that may be large is a union of a string and a
 * {@link LargeValue}, which Avro types as {@code Object}: set it to a string, and read it with {@link #whole}.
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

    public @Nullable String wholeOrNull(@Nullable Object field) {
        return field == null ? null : whole(field);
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
            when mayBeLarge(schema) && Texts.exceeds(text, inlineBytes) -> {
                String clean = Texts.clean(text);
                BlobStore.Blob blob = blobs.put(clean.getBytes(UTF_8));
                yield new LargeValue(Texts.head(clean, previewCharacters), blob.sha256(), blob.bytes());
            }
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
                        .map(item -> bounded(item, schema.getElementType(), inlineBytes))
                        .toList();
            case Map<?, ?> entries -> {
                var clean = new LinkedHashMap<String, Object>();
                entries.forEach((key, item) ->
                        clean.put(Texts.clean(key.toString()), bounded(item, schema.getValueType(), inlineBytes)));
                yield clean;
            }
            default -> value;
        };
    }

    private static boolean mayBeLarge(Schema schema) {
        return schema.isUnion()
                && schema.getIndexNamed(LargeValue.getClassSchema().getFullName()) != null;
    }
}
