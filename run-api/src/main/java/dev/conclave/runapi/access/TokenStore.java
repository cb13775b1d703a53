package dev.conclave.runapi.access;

import dev.conclave.kit.database.Database;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Timestamp;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.simple.JdbcClient;

/** The table {@code tokens}. Nothing is cached, so every instance sees a revocation at once. */
final class TokenStore {
    private final JdbcClient jdbc;

    TokenStore(Database database) {
        jdbc = database.jdbc();
    }

    /** Keeps all others from making a token until the transaction ends. */
    void lock() {
        jdbc.sql("select pg_advisory_xact_lock(hashtext('conclave.runs.tokens'))")
                .query()
                .listOfRows();
    }

    void insert(Token token, String sha256) {
        jdbc.sql("""
                insert into tokens (id, name, sha256, role, profiles, created_at, created_by, expires_at)
                values (:id, :name, :sha256, :role, :profiles, :created_at, :created_by, :expires_at)""")
                .param("id", token.id())
                .param("name", token.name())
                .param("sha256", sha256)
                .param("role", token.role().label())
                .param("profiles", token.profiles().toArray(String[]::new))
                .param("created_at", Timestamp.from(token.createdAt()))
                .param("created_by", token.createdBy())
                .param("expires_at", token.expiresAt() == null ? null : Timestamp.from(token.expiresAt()))
                .update();
    }

    /** Oldest first. */
    List<Token> all() {
        return jdbc.sql("select * from tokens order by seq")
                .query((row, _) -> tokenIn(row))
                .list();
    }

    /** Newest first. Only the newest can be active. */
    List<Token> named(String name) {
        return jdbc.sql("select * from tokens where name = ? order by seq desc")
                .param(name)
                .query((row, _) -> tokenIn(row))
                .list();
    }

    Optional<Token> withHash(String sha256) {
        return jdbc.sql("select * from tokens where sha256 = ?")
                .param(sha256)
                .query((row, _) -> tokenIn(row))
                .optional();
    }

    /** False if it was revoked before. */
    boolean revoke(String id, String actor, Instant now) {
        return jdbc.sql("update tokens set revoked_at = ?, revoked_by = ? where id = ? and revoked_at is null")
                        .params(Timestamp.from(now), actor, id)
                        .update()
                == 1;
    }

    void noteUse(String id, Instant minute) {
        jdbc.sql("update tokens set last_used_at = ? where id = ?")
                .params(Timestamp.from(minute), id)
                .update();
    }

    Set<String> revokedAmong(Set<String> ids) {
        return jdbc.sql("select id from tokens where revoked_at is not null and id = any (:ids)")
                .param("ids", ids.toArray(String[]::new))
                .query((row, _) -> row.getString(1))
                .set();
    }

    private static Token tokenIn(ResultSet row) throws SQLException {
        return new Token(
                row.getString("id"),
                row.getString("name"),
                Role.of(row.getString("role")),
                List.of((String[]) row.getArray("profiles").getArray()),
                row.getTimestamp("created_at").toInstant(),
                row.getString("created_by"),
                instant(row.getTimestamp("expires_at")),
                instant(row.getTimestamp("last_used_at")),
                instant(row.getTimestamp("revoked_at")),
                row.getString("revoked_by"));
    }

    private static @Nullable Instant instant(@Nullable Timestamp time) {
        return time == null ? null : time.toInstant();
    }
}
