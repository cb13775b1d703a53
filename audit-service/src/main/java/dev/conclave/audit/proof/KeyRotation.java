package dev.conclave.audit.proof;

/**
 * The text of the statement by which a new key takes over from the one before it.
 *
 * @param retiredKey the public half of the old key, in PEM form
 * @param through the last position that the old key may have sealed
 * @param checkpoint the last checkpoint that it may have signed
 */
public record KeyRotation(String format, String retiredKey, long through, long checkpoint, String time) {
    public static final String FORMAT = "conclave-key-rotation/1";
}
