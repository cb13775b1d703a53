package dev.conclave.audit.query;

import dev.conclave.kit.blobs.PlainJson;
import dev.conclave.kit.text.Json;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.springframework.jdbc.core.simple.JdbcClient;
import tools.jackson.databind.node.ObjectNode;

/** Sums over the rows that pass a filter. */
public final class AuditAggregates {
    public static final List<String> COST_GROUPS = List.of("run", "agent", "model", "day");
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

    /** What model calls and sandbox time cost, for each group: the dearest first, or the days in order. */
    public ObjectNode costs(RowFilter filter, List<String> by, int limit) {
        String keys = by.stream().map(AuditAggregates::expression).collect(Collectors.joining(", "));
        String order = (by.getFirst().equals("day") ? "1, " : "") + "coalesce(sum(cost_usd), 0) desc, " + keys;
        // The total comes first, as the group with no keys, and is of the same snapshot as the others.
        String sql = """
            select %s count(*) filter (where type = 'model.completed') as calls,
                   coalesce(sum(cost_usd), 0) as cost_usd,
                   count(*) filter (where cost_usd is null) as unpriced,
                   count(*) filter (where estimated) as estimated,
                   coalesce(sum(input_tokens), 0) as input, coalesce(sum(output_tokens), 0) as output,
                   coalesce(sum(cache_read_tokens), 0) as cache_read,
                   coalesce(sum(cache_write_tokens), 0) as cache_write
            from events where type in ('model.completed', 'sandbox.charged') and %s
            """.formatted(keys + ",", filter.sql())
                + "group by grouping sets ((), (%1$s)) order by grouping(%1$s) desc, %2$s limit %3$d + 2"
                        .formatted(keys, order, limit);
        List<ObjectNode> groups = jdbc.sql(sql)
                .params(filter.values())
                .query((row, _) -> cost(row, by))
                .list();
        return listing("costs", groups.subList(1, groups.size()), limit).set("total", groups.getFirst());
    }

    private static String expression(String group) {
        return switch (group) {
            case "run" -> "run_id";
            case "agent" -> "agent";
            case "model" -> "model";
            case "day" -> "time_ms / " + Duration.ofDays(1).toMillis();
            default -> throw new IllegalArgumentException("Costs cannot be grouped by " + group);
        };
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

    private static ObjectNode cost(ResultSet row, List<String> by) throws SQLException {
        ObjectNode cost = Json.MAPPER.createObjectNode();
        for (int i = 0; i < by.size(); i++) {
            String key = row.getString(i + 1);
            if (key != null) {
                switch (by.get(i)) {
                    case "day" ->
                        cost.put(
                                "day", LocalDate.ofEpochDay(Long.parseLong(key)).toString());
                    case "run" -> cost.put("run_id", key);
                    default -> cost.put(by.get(i), key);
                }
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
