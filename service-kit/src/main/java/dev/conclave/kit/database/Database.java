package dev.conclave.kit.database;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import dev.conclave.kit.config.DatabaseSettings;
import io.micrometer.core.instrument.MeterRegistry;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Properties;
import org.flywaydb.core.Flyway;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.transaction.support.TransactionTemplate;

/** One service's schema, migrated, with a pool whose search path holds nothing else. */
public final class Database implements AutoCloseable {
    private static final Duration PATIENCE = Duration.ofSeconds(10);

    private final HikariDataSource pool;
    private final JdbcClient jdbc;
    private final TransactionTemplate transactions;

    private Database(HikariDataSource pool) {
        this.pool = pool;
        jdbc = JdbcClient.create(pool);
        transactions = new TransactionTemplate(new JdbcTransactionManager(pool));
    }

    /** Connects, and applies the migrations in {@code db/SCHEMA} on the class path. */
    public static Database open(DatabaseSettings settings, String schema) {
        return open(settings, schema, PATIENCE);
    }

    /**
     * The same, for a service with slower queries.
     *
     * @param patience how long Postgres may take over one answer. It waits twice as long for the next statement of a
     *     transaction, and then frees the locks of what must be an instance that is dead or cut off
     */
    public static Database open(DatabaseSettings settings, String schema, Duration patience) {
        var config = new HikariConfig();
        config.setPoolName(schema);
        config.setJdbcUrl(settings.url());
        config.setUsername(settings.user());
        config.setPassword(settings.password());
        config.setSchema(schema);
        config.setMinimumIdle(2);
        config.setMaximumPoolSize(settings.poolSize());
        // While Postgres is away, a caller learns so quickly.
        config.setConnectionTimeout(3000);
        config.setValidationTimeout(1000);
        config.addDataSourceProperty("socketTimeout", Long.toString(patience.toSeconds()));
        config.setConnectionInitSql("set idle_in_transaction_session_timeout = " + 2 * patience.toMillis());
        var pool = new HikariDataSource(config);
        try {
            // Not through the pool, since a migration takes as long as it takes.
            Flyway.configure()
                    .dataSource(new DriverManagerDataSource(settings.url(), settings.user(), settings.password()))
                    .schemas(schema)
                    .locations("classpath:db/" + schema)
                    .failOnMissingLocations(true)
                    .load()
                    .migrate();
        } catch (RuntimeException e) {
            pool.close();
            throw e;
        }
        return new Database(pool);
    }

    /**
     * A further pool on the same schema, whose connections have each run that statement. It opens none until it is used,
     * and the caller closes it.
     */
    public Database beside(String name, int connections, String settings) {
        var config = new HikariConfig();
        pool.copyStateTo(config);
        config.setPoolName(name);
        config.setMinimumIdle(0);
        config.setMaximumPoolSize(connections);
        config.setInitializationFailTimeout(-1);
        config.setConnectionInitSql(pool.getConnectionInitSql() + ";" + settings);
        return new Database(new HikariDataSource(config));
    }

    /** A connection outside any pool, to listen for notifications on. */
    public static Connection connect(DatabaseSettings settings) throws SQLException {
        var properties = new Properties();
        properties.setProperty("user", settings.user());
        properties.setProperty("password", settings.password());
        properties.setProperty("socketTimeout", Long.toString(PATIENCE.toSeconds()));
        return DriverManager.getConnection(settings.url(), properties);
    }

    public void reportTo(MeterRegistry meters) {
        pool.setMetricRegistry(meters);
    }

    public JdbcClient jdbc() {
        return jdbc;
    }

    public TransactionTemplate transactions() {
        return transactions;
    }

    @Override
    public void close() {
        pool.close();
    }
}
