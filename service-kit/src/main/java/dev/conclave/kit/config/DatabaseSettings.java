package dev.conclave.kit.config;

/** How to reach Postgres. */
public record DatabaseSettings(String url, String user, String password) {
    @Override
    public String toString() {
        return "Postgres at " + url.replaceFirst("\\?.*", "");
    }
}
