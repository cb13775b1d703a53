package dev.conclave.protocol;

/** Why the gateway refused a request. */
public final class Denial {
    public static final String BUDGET = "budget";
    public static final String NO_PRICE = "no_price";
    public static final String NO_PROVIDER = "no_provider";
    public static final String FROZEN = "frozen";
    public static final String RATE_LIMIT = "rate_limit";
    public static final String POLICY = "policy";
    public static final String UNAVAILABLE = "unavailable";

    private Denial() {}
}
