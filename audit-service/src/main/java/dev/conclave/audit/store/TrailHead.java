package dev.conclave.audit.store;

import dev.conclave.audit.proof.ChainLink;
import dev.conclave.schemas.Event;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.simple.JdbcClient;

/**
 * Where the trail stands for one batch of events.
 *
 * @param heads the last link of each of the batch's runs that has one
 * @param stored those of the batch's ids that are rows already
 * @param erased those of the batch's runs that have been deleted
 * @param publicKey that of the key to seal with
 */
record TrailHead(
        Map<String, ChainLink> heads,
        Set<String> stored,
        Set<String> erased,
        @Nullable String publicKey) {
    /** The marks of the checkpoints remember how far a run had come when retention has taken its last rows. */
    private static final String QUERY = """
            select array(select id from events where id = any (?::text[])) as stored,
                   array(select run_id from events where type = 'run.deleted' and run_id = any (?::text[])) as erased,
                   (select public_key from trail) as public_key,
                   coalesce(array_agg(run.id), '{}') as runs,
                   coalesce(array_agg(head.seq), '{}') as seqs,
                   coalesce(array_agg(head.hash), '{}') as hashes
            from unnest(?::text[]) as run (id), lateral (
                (select seq, hash from events where run_id = run.id order by seq desc limit 1)
                union all
                (select seq, hash from marks where run_id = run.id order by seq desc limit 1)
                order by seq desc limit 1) as head
            """;

    static TrailHead read(JdbcClient jdbc, List<Event> events, String[] runs) {
        Object ids = events.stream().map(Event::getId).toArray(String[]::new);
        return jdbc.sql(QUERY)
                .params(ids, runs, runs)
                .query((row, _) -> of(row))
                .single();
    }

    private static TrailHead of(ResultSet row) throws SQLException {
        var runs = (String[]) row.getArray("runs").getArray();
        var seqs = (Long[]) row.getArray("seqs").getArray();
        var hashes = (String[]) row.getArray("hashes").getArray();
        var heads = new HashMap<String, ChainLink>();
        for (int i = 0; i < runs.length; i++) {
            heads.put(runs[i], new ChainLink(seqs[i], hashes[i]));
        }
        var stored = (String[]) row.getArray("stored").getArray();
        var erased = (String[]) row.getArray("erased").getArray();
        return new TrailHead(heads, Set.of(stored), Set.copyOf(List.of(erased)), row.getString("public_key"));
    }
}
