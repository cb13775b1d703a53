package dev.conclave.audit.keys;

import dev.conclave.audit.proof.KeyRotation;
import dev.conclave.audit.proof.SigningKey;
import dev.conclave.audit.proof.VerifyingKey;
import java.util.List;
import java.util.function.Predicate;

/**
 * The keys of a trail. A retired one counts only for what came before its rotation.
 *
 * @param retired oldest first
 */
public record KeyHistory(SigningKey current, List<Retired> retired) {
    public record Retired(SigningKey key, KeyRotation rotation) {}

    public SigningKey atPosition(long position) {
        return firstWith(rotation -> position <= rotation.through());
    }

    public VerifyingKey atCheckpoint(long number) {
        return firstWith(rotation -> number <= rotation.checkpoint()).verifyingKey();
    }

    private SigningKey firstWith(Predicate<KeyRotation> covers) {
        for (Retired old : retired) {
            if (covers.test(old.rotation())) {
                return old.key();
            }
        }
        return current;
    }
}
