package dev.conclave.schemas;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.reflect.Constructor;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.apache.avro.specific.SpecificData;
import org.junit.jupiter.api.Test;

/** A program that calls a record's constructor of one release still compiles and links after the record has grown. */
class ReleasedConstructorsTest {
    /** These were superseded before the first release. */
    private static final Set<Integer> NEVER_SHIPPED = Set.of(2, 3, 5, 6, 7, 8, 11);

    @Test
    void shouldKeepAConstructorForEveryReleasedFormOfARecord() {
        List<Schema> records = SchemaIndex.released().stream()
                .filter(version -> !NEVER_SHIPPED.contains(version.id()))
                .flatMap(version -> ReleasedSchemasTest.records(version.schema()))
                .toList();

        assertThat(records)
                .isNotEmpty()
                .allSatisfy(record -> assertThat(
                                Stream.of(SpecificData.get().getClass(record).getConstructors())
                                        .map(Constructor::getParameterCount))
                        .as("the constructors of %s, which src/templates/record.vm lists", record.getName())
                        .contains(record.getFields().size()));
    }

    @Test
    void shouldGiveTheAddedFieldsTheirDefaults() {
        assertThat(new Standing("a", "won", "passed the check", null))
                .isEqualTo(Standing.newBuilder()
                        .setAgent("a")
                        .setOutcome("won")
                        .setReason("passed the check")
                        .build());
    }
}
