package dev.conclave.standalone.server;

import dev.conclave.kit.config.DatabaseSettings;
import dev.conclave.kit.database.Database;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Finds out whether a connection is a session of Postgres, which the search path and {@code LISTEN} rest on. */
public final class PoolerCheck {
    public static final String COMPLAINT = "database.url leads to a connection pooler in transaction mode, such as"
            + " PgBouncer with pool_mode = transaction. Conclave needs whole sessions, for LISTEN and its settings."
            + " Use pool_mode = session, or the address of Postgres itself.";

    private static final Logger LOG = LoggerFactory.getLogger(PoolerCheck.class);
    private static final int ROUNDS = 3;

    private PoolerCheck() {}

    /**
     * While one client holds a transaction open, such a pooler gives it the process that another has just used, or
     * gives that other a different one next. It leaves no state behind on the pooler's connections.
     */
    public static boolean sharesSessions(DatabaseSettings database) throws SQLException {
        try (Connection one = Database.connect(database);
                Connection other = Database.connect(database);
                // Not the driver's own transactions, whose prepared statements would stay on the pooler's connections.
                Statement transaction = other.createStatement()) {
            int first = processOf(one);
            for (int round = 0; round < ROUNDS; round++) {
                transaction.execute("begin");
                boolean shared = processOf(other) == first || processOf(one) != first;
                transaction.execute("rollback");
                if (shared) {
                    return true;
                }
            }
            return false;
        }
    }

    static DatabaseSettings requireSessions(DatabaseSettings database) {
        try {
            if (sharesSessions(database)) {
                throw new IllegalStateException(COMPLAINT);
            }
        } catch (SQLException e) {
            LOG.debug("Could not look for a pooler. The service's own connection will say why", e);
        }
        return database;
    }

    private static int processOf(Connection connection) throws SQLException {
        try (Statement statement = connection.createStatement();
                ResultSet row = statement.executeQuery("select pg_backend_pid()")) {
            row.next();
            return row.getInt(1);
        }
    }
}
