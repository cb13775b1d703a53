package dev.conclave.scheduler.settings;

import dev.conclave.kit.blobs.PlainJson;
import dev.conclave.kit.database.Database;
import dev.conclave.kit.text.Json;
import dev.conclave.scheduler.cluster.ClusterView;
import dev.conclave.scheduler.store.RunStore;
import dev.conclave.schemas.ManagerState;
import java.time.Clock;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.springframework.jdbc.core.simple.JdbcClient;
import tools.jackson.databind.node.ArrayNode;

/** The managers that get no new attempt. Only the scheduler needs to know, since a manager takes no work by itself. */
public final class DrainService {
    private record Drain(String node, String actor, Instant time) {}

    private final JdbcClient jdbc;
    private final RunStore runs;
    private final SettingsTransaction transaction;
    private final ClusterView cluster;
    private final Clock clock;

    DrainService(Database database, RunStore runs, SettingsTransaction transaction, ClusterView cluster, Clock clock) {
        this.jdbc = database.jdbc();
        this.runs = runs;
        this.transaction = transaction;
        this.cluster = cluster;
        this.clock = clock;
    }

    Set<String> nodes() {
        return all().stream().map(Drain::node).collect(Collectors.toSet());
    }

    /**
     * Each drain, with the attempts that its manager has left. The scheduler knows of an attempt before the manager
     * does, and the manager still holds a sandbox after the scheduler is done with it, so both are asked.
     */
    public ArrayNode report() {
        ArrayNode report = Json.MAPPER.createArrayNode();
        for (Drain drain : all()) {
            long placed = runs.unfinished().stream()
                    .flatMap(run -> run.needs().nodes().stream())
                    .filter(drain.node()::equals)
                    .count();
            ManagerState manager = cluster.managers().get(drain.node());
            report.addObject()
                    .put("node", drain.node())
                    .put("actor", drain.actor())
                    .put("time", PlainJson.time(drain.time()))
                    .put(
                            "attempts",
                            Math.max(
                                    placed,
                                    manager == null ? 0 : manager.getAttempts().size()));
        }
        return report;
    }

    /** Once this returns, the manager is given no further attempt, or is given them again. Gives the {@link #report}. */
    public ArrayNode set(String node, boolean drained, String actor) {
        return transaction.make(() -> {
            var known = new TreeSet<>(cluster.managers().keySet());
            known.addAll(nodes());
            if (!known.contains(node)) {
                throw new UnknownSettingException("sandbox manager", node, known);
            }
            JdbcClient.StatementSpec change = drained
                    ? jdbc.sql("insert into drains (node, actor, drained_at) values (?, ?, ?) on conflict do nothing")
                            .params(node, actor, clock.instant().atOffset(ZoneOffset.UTC))
                    : jdbc.sql("delete from drains where node = ?").param(node);
            if (change.update() == 1) {
                transaction.announce(drained ? "drain" : "undrain", node, actor);
            }
            return report();
        });
    }

    private List<Drain> all() {
        return jdbc.sql("select node, actor, drained_at from drains order by node")
                .query((row, _) -> new Drain(
                        row.getString("node"),
                        row.getString("actor"),
                        row.getObject("drained_at", OffsetDateTime.class).toInstant()))
                .list();
    }
}
