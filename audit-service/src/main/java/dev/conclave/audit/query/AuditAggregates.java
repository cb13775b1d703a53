package dev.conclave.audit.query;

import dev.conclave.kit.blobs.PlainJson;
import dev.conclave.kit.text.Json;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.stream.Stream;
import org.springframework.jdbc.core.simple.JdbcClient;
import tools.jackson.databind.node.ObjectNode;

/** Sums over the rows that pass a filter. */
public final class AuditAggregates {

    public static final int MAX_GROUPS = 10_000;

    private final JdbcClient jdbc;

    public AuditAggregates(JdbcClient jdbc) {
        this.jdbc = jdbc;
    }

    /** The hosts that were asked for, the busiest first. */
    public ObjectNode domains(RowFilter filter, int limit) {
        // A request may have two rows, its decision and its outcome. Only the first is counted.
        List<ObjectNode> domains = jdbc.sql("""
            select host,
                   count(*) filter (where is_decision and decision = 'allowed') as allowed,
                   count(*) filter (where is_decision and decision = 'denied') as denied,
                   coalesce(sum(bytes_in), 0) as bytes_in, coalesce(sum(bytes_out), 0) as bytes_out,
                   count(distinct run_id) as runs,
                   string_agg(distinct port::text, ',') as ports,
                   string_agg(distinct port::text, ',') filter (where decision = 'denied') as denied_ports,
                   min(time_ms) as first_ms, max(time_ms) as last_ms
            from (select host, decision, bytes_in, bytes_out, run_id, port, time_ms,
                         case type when 'egress.closed' then false
                                   when 'tool' then strpos(json, '"phase":"decision"') > 0
                                   else true end as is_decision
                  from events where host is not null and %s) as requests
            group by host order by count(*) filter (where is_decision) desc, host limit %d + 1
            """.formatted(filter.sql(), limit))
                .params(filter.values())
                .query((row, _) -> domain(row))
                .list();
        return listing("domains", domains, limit);
    }

    /** What model calls and sandbox time cost, for each group: the dearest first, or the days or months in order. */
    public ObjectNode costs(RowFilter filter, List<CostGroup> by, int limit) {
        var keys = new StringJoiner(", ");
        var ofRun = new StringBuilder();
        var values = new ArrayList<>(filter.values());
        for (CostGroup group : by) {
            if (group.isOfRun()) {
                String column = "of_run_" + by.indexOf(group);
                ofRun.append(", ").append(group.expression()).append(" as ").append(column);
                keys.add(column);
                Optional.ofNullable(group.metadataKey()).ifPresent(values::add);
            } else {
                keys.add(group.expression());
            }
        }
        // Materialized, so that a run's first row is parsed once, and not once for each of its calls.
        String runs = ofRun.isEmpty() ? "" : """
            , runs as materialized (select run_id %s from events
                                    where type = 'run.accepted' and run_id in (select run_id from charges))
            """.formatted(ofRun);
        String order = (by.getFirst().isTime() ? "1, " : "") + "coalesce(sum(cost_usd), 0) desc, " + keys;
        // The total comes first, as the group with no keys, and is of the same snapshot as the others.
        String sql = """
            with charges as (select run_id, type, agent, model, time_ms, cost_usd, estimated, input_tokens, output_tokens,
                                    cache_read_tokens, cache_write_tokens
                             from events where type in ('model.completed', 'sandbox.charged') and %1$s) %2$s
            select %3$s, count(*) filter (where type = 'model.completed') as calls,
                   coalesce(sum(cost_usd), 0) as cost_usd,
                   count(*) filter (where cost_usd is null) as unpriced,
                   count(*) filter (where estimated) as estimated,
                   coalesce(sum(input_tokens), 0) as input, coalesce(sum(output_tokens), 0) as output,
                   coalesce(sum(cache_read_tokens), 0) as cache_read,
                   coalesce(sum(cache_write_tokens), 0) as cache_write
            from charges %4$s
            group by grouping sets ((), (%3$s)) order by grouping(%3$s) desc, %5$s limit %6$d + 2
            """.formatted(
                        filter.sql(), runs, keys, runs.isEmpty() ? "" : "left join runs using (run_id)", order, limit);
        List<ObjectNode> groups =
                jdbc.sql(sql).params(values).query((row, _) -> cost(row, by)).list();
        return listing("costs", groups.subList(1, groups.size()), limit).set("total", groups.getFirst());
    }

    private static ObjectNode listing(String name, List<ObjectNode> items, int limit) {
        ObjectNode listing = Json.MAPPER.createObjectNode();
        listing.putArray(name).addAll(items.subList(0, Math.min(limit, items.size())));
        return listing.put("truncated", items.size() > limit);
    }

    private static ObjectNode domain(ResultSet row) throws SQLException {
        ObjectNode domain = Json.MAPPER.createObjectNode().put("host", row.getString("host"));
        for (String sum : List.of("allowed", "denied", "bytes_in", "bytes_out", "runs")) {
            domain.put(sum, row.getBigDecimal(sum));
        }
        for (String list : List.of("ports", "denied_ports")) {
            Stream.ofNullable(row.getString(list))
                    .flatMap(ports -> Arrays.stream(ports.split(",", -1)))
                    .mapToInt(Integer::parseInt)
                    .sorted()
                    .forEach(domain.putArray(list)::add);
        }
        return domain.put("first_seen", PlainJson.time(Instant.ofEpochMilli(row.getLong("first_ms"))))
                .put("last_seen", PlainJson.time(Instant.ofEpochMilli(row.getLong("last_ms"))));
    }

    private static ObjectNode cost(ResultSet row, List<CostGroup> by) throws SQLException {
        ObjectNode cost = Json.MAPPER.createObjectNode();
        for (int i = 0; i < by.size(); i++) {
            String key = row.getString(i + 1);
            if (key != null) {
                by.get(i).put(cost, key);
            }
        }
        cost.put("cost_usd", row.getBigDecimal("cost_usd"))
                .put("cost_complete", row.getLong("unpriced") == 0)
                .put("calls", row.getLong("calls"))
                .put("estimated_calls", row.getLong("estimated"));
        ObjectNode tokens = cost.putObject("tokens");
        for (String kind : List.of("input", "output", "cache_read", "cache_write")) {
            tokens.put(kind, row.getBigDecimal(kind));
        }
        return cost;
    }
}
