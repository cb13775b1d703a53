package dev.conclave.acceptance;

import dev.conclave.kit.kafka.RecordDecoder;
import dev.conclave.schemas.Topic;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.avro.specific.SpecificRecord;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.utils.Utils;

/** Reads a topic from the files of a broker that does not run. One that runs would delete records as they grow old. */
final class StoredRecords {
    private StoredRecords() {}

    static <T extends SpecificRecord> List<T> of(Topic<T> topic, Path home) throws IOException {
        var values = new ArrayList<T>();
        var isSegment = home.getFileSystem().getPathMatcher("glob:**/conclave." + topic.suffix() + "-*/*.log");
        try (Stream<Path> files = Files.walk(home.resolve("kafka"))) {
            for (Path segment : files.filter(isSegment::matches).toList()) {
                for (var stored : MemoryRecords.readableRecords(ByteBuffer.wrap(Files.readAllBytes(segment)))
                        .records()) {
                    if (stored.hasValue()) {
                        var record = new ConsumerRecord<>("", 0, 0, "", Utils.toArray(stored.value()));
                        Stream.of(stored.headers()).forEach(record.headers()::add);
                        values.add(RecordDecoder.decode(topic, record));
                    }
                }
            }
        }
        return values;
    }
}
