package dev.conclave.kit.config;

/** How to reach Postgres, and the most connections in the pool of each service that uses it. */
public record DatabaseSettings(String url, String user, String password, int poolSize) {
    public static final int USUAL_POOL_SIZE = 10;

    public DatabaseSettings(String url, String user, String password) {
        this(url, user, password, USUAL_POOL_SIZE);
    }

    @Override
    public String toString() {
        return "Postgres at " + url.replaceFirst("\\?.*", "");
    }
}
