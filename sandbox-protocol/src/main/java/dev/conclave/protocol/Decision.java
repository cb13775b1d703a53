package dev.conclave.protocol;

import java.util.List;

/** What the gateway ruled on a request. */
public final class Decision {
    public static final String ALLOWED = "allowed";
    public static final String DENIED = "denied";

    public static final List<String> ALL = List.of(ALLOWED, DENIED);

    private Decision() {}
}
