package dev.conclave.kit.blobs;

import dev.conclave.schemas.Artifact;
import dev.conclave.schemas.LargeValue;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.regex.Pattern;
import org.apache.avro.generic.IndexedRecord;
import org.jspecify.annotations.Nullable;

/** Finds the blobs that a record refers to. */
public final class BlobReferences {
    public static final Pattern NAME = Pattern.compile("[0-9a-f]{64}");

    private BlobReferences() {}

    /** Walks the record and not its JSON, in which an agent's own output could pose as a reference. */
    public static SortedSet<String> in(IndexedRecord record) {
        var blobs = new TreeSet<String>();
        collect(record, blobs);
        blobs.removeIf(name -> !NAME.matcher(name).matches());
        return blobs;
    }

    private static void collect(@Nullable Object value, Set<String> blobs) {
        switch (value) {
            case LargeValue large -> blobs.add(large.getSha256());
            case Artifact artifact -> blobs.add(artifact.getSha256());
            case IndexedRecord record ->
                record.getSchema().getFields().forEach(field -> collect(record.get(field.pos()), blobs));
            case List<?> items -> items.forEach(item -> collect(item, blobs));
            case Map<?, ?> entries -> entries.values().forEach(item -> collect(item, blobs));
            case null, default -> {}
        }
    }
}
