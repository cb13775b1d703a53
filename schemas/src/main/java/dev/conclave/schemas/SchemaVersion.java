package dev.conclave.schemas;

import java.util.HexFormat;
import org.apache.avro.Schema;
import org.apache.avro.SchemaNormalization;

/**
 * One version of the schema of a topic's record.
 *
 * @param id what the wire format calls it
 * @param version its place among the versions of its record, from 1
 * @param fingerprint the CRC-64-AVRO of its parsing canonical form, in hexadecimal
 */
public record SchemaVersion(int id, int version, Schema schema, String fingerprint) {
    static SchemaVersion of(int id, int version, Schema schema) {
        return new SchemaVersion(id, version, schema, fingerprintOf(schema));
    }

    static String fingerprintOf(Schema schema) {
        return HexFormat.of().toHexDigits(SchemaNormalization.parsingFingerprint64(schema));
    }
}
