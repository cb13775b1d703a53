package dev.conclave.audit.store;

import dev.conclave.kit.config.DatabaseSettings;
import dev.conclave.kit.database.NotificationListener;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Wakes whoever follows a run when any instance commits rows of it, through Postgres's {@code LISTEN}. */
public final class CommitListener extends NotificationListener {
    static final String CHANNEL = "conclave_audit";

    private static final Logger LOG = LoggerFactory.getLogger(CommitListener.class);

    public CommitListener(DatabaseSettings database) {
        super("audit-commits", database, CHANNEL);
    }

    @Override
    protected void warn(Exception cause, int inARow) {
        LOG.atWarn().addKeyValue("cause", cause.getMessage()).log("Live streams wait for the database");
    }
}
