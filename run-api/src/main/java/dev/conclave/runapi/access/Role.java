package dev.conclave.runapi.access;

import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** What a caller is for. Of several that a JWT claims, the first in this order counts. */
public enum Role {
    /** Does everything. */
    ADMIN,
    /** Starts runs on the profiles that it is given, and sees and steers only those runs. */
    RUNNER,
    /** Reads everything, and changes nothing. */
    AUDITOR;

    public static final List<String> LABELS =
            Stream.of(values()).map(Role::label).toList();

    public static Role of(String label) {
        return valueOf(label.toUpperCase(Locale.ROOT));
    }

    public String label() {
        return name().toLowerCase(Locale.ROOT);
    }
}
