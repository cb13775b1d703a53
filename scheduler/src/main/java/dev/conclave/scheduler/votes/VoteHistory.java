package dev.conclave.scheduler.votes;

import dev.conclave.kit.database.Database;
import dev.conclave.kit.text.Json;
import dev.conclave.kit.votes.Reliabilities;
import dev.conclave.kit.votes.VoteSide;
import dev.conclave.scheduler.plan.RunPlan;
import dev.conclave.scheduler.store.RunStore;
import dev.conclave.schemas.Result;
import dev.conclave.schemas.Standing;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.simple.JdbcClient;
import tools.jackson.core.type.TypeReference;

/** The votes and checks of each profile's runs, by model and with no text. A method joins the caller's transaction. */
public final class VoteHistory {
    /** Models change behind their names, so older votes are forgotten. */
    private static final int REMEMBERED = 2000;

    private static final Set<String> PASSING = Set.of("won", "passed", "flagged");

    private final JdbcClient jdbc;
    private final RunStore runs;

    public VoteHistory(Database database, RunStore runs) {
        this.jdbc = database.jdbc();
        this.runs = runs;
    }

    public static boolean passed(Standing standing) {
        return PASSING.contains(standing.getOutcome());
    }

    /** Keeps what the result of a run shows. A retry or a recheck shows the same answers again, so give it none of those. */
    public void record(String runId, Result result, Set<String> unneeded) {
        if (!result.getStandings().isEmpty()) {
            label(
                    runId,
                    result.getStandings().stream()
                            .filter(standing -> !unneeded.contains(standing.getAgent())
                                    && !standing.getOutcome().equals("unchecked"))
                            .collect(Collectors.toMap(Standing::getAgent, VoteHistory::passed)));
        } else if (result.getGroups().stream().mapToInt(List::size).sum() > 1) {
            store(runId, result.getGroups(), _ -> null);
        }
    }

    /** Says of each agent whether it was right, in place of who agreed with whom. */
    public void label(String runId, Map<String, Boolean> right) {
        Collection<List<String>> sides = right.keySet().stream()
                .collect(Collectors.partitioningBy(agent -> right.getOrDefault(agent, false)))
                .values();
        store(runId, sides.stream().filter(side -> !side.isEmpty()).toList(), side -> right.get(side.getFirst()));
    }

    /** How often each model is right, for those that were seen often enough. */
    public Map<String, Double> reliabilities(String profile) {
        var history = new LinkedHashMap<List<VoteSide>, Long>();
        jdbc.sql("""
                select sides, count(*) from (select sides from votes where profile = ? order by seq desc limit ?) as latest
                group by sides order by sides""").params(profile, REMEMBERED).query(row -> {
            history.merge(
                    Json.MAPPER.readValue(row.getString(1), new TypeReference<List<VoteSide>>() {}),
                    row.getLong(2),
                    Long::sum);
        });
        return Reliabilities.learn(history).byModel();
    }

    private void store(String runId, List<List<String>> groups, Function<List<String>, @Nullable Boolean> right) {
        RunPlan plan = runs.plan(runId);
        List<String> voters =
                groups.stream().flatMap(List::stream).map(plan.panel()::modelOf).toList();
        List<VoteSide> vote = groups.stream()
                .map(group ->
                        VoteSide.of(group.stream().map(plan.panel()::modelOf).toList(), voters, right.apply(group)))
                .toList();
        if (VoteSide.teaches(vote)) {
            jdbc.sql(
                            "insert into votes (run_id, profile, sides) values (?, ?, ?) on conflict (run_id) do update set sides = excluded.sides")
                    .params(runId, plan.access().profile(), Json.MAPPER.writeValueAsString(vote))
                    .update();
        }
    }
}
