package dev.conclave.schemas;

import org.apache.avro.specific.SpecificRecordBase;
import org.apache.avro.util.ClassSecurityValidator;

/**
 * The base of every generated record. Avro builds and decodes only classes that it has been told to trust, so using any
 * record tells it to trust them all.
 */
public abstract class TrustedRecord extends SpecificRecordBase {
    private static final long serialVersionUID = 1L;

    static {
        ClassSecurityValidator.setGlobal(ClassSecurityValidator.composite(
                ClassSecurityValidator.getGlobal(), TrustedRecord.class::isAssignableFrom));
    }

    TrustedRecord() {}
}
