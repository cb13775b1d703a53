package dev.conclave.protocol;

import org.jspecify.annotations.Nullable;

/** The keys of the records on the control topic. */
public final class ControlKeys {
    private ControlKeys() {}

    /** The freeze of one profile or, with null, of all. */
    public static String freeze(@Nullable String profile) {
        return profile == null ? "freeze" : "freeze/" + profile;
    }

    /** The running time of one attempt on a backend that has a price. */
    public static String meter(String attemptKey) {
        return "meter/" + attemptKey;
    }

    /** The name of the variable that holds a backend's key. */
    public static String backendKey(String alias) {
        return "backend-key/" + alias;
    }
}
