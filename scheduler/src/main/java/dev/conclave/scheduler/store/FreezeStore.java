package dev.conclave.scheduler.store;

import dev.conclave.kit.database.Database;
import dev.conclave.schemas.Freeze;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.simple.JdbcClient;

/** The freezes in force. A null profile stands for all of them. */
public final class FreezeStore {
    private final JdbcClient jdbc;

    public FreezeStore(Database database) {
        jdbc = database.jdbc();
    }

    /** False if it was frozen already. */
    public boolean add(Freeze freeze) {
        return jdbc.sql("insert into freezes (profile, actor, frozen_at) values (?, ?, ?) on conflict do nothing")
                        .param(freeze.getProfile())
                        .param(freeze.getActor())
                        .param(freeze.getTime().atOffset(ZoneOffset.UTC))
                        .update()
                == 1;
    }

    /** False if it was not frozen. */
    public boolean remove(@Nullable String profile) {
        return jdbc.sql("delete from freezes where profile is not distinct from ?")
                        .param(profile)
                        .update()
                == 1;
    }

    public List<Freeze> all() {
        return jdbc.sql("select profile, actor, frozen_at from freezes order by frozen_at")
                .query((row, _) -> Freeze.newBuilder()
                        .setProfile(row.getString("profile"))
                        .setActor(row.getString("actor"))
                        .setTime(
                                row.getObject("frozen_at", OffsetDateTime.class).toInstant())
                        .build())
                .list();
    }
}
