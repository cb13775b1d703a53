package dev.conclave.runapi.batches;

import dev.conclave.protocol.Status;
import dev.conclave.scheduler.votes.VoteHistory;
import dev.conclave.schemas.AgentResult;
import dev.conclave.schemas.Failure;
import dev.conclave.schemas.Result;
import dev.conclave.schemas.RunResult;
import dev.conclave.schemas.SkippedAgent;
import dev.conclave.schemas.Standing;
import java.math.BigDecimal;
import java.text.Normalizer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * How one agent, or the whole panel, did on one task.
 *
 * @param passed null where neither a check nor an expected answer says what is right
 * @param alone whether it passed and no other agent did
 * @param checked whether a check judged it
 * @param side in a vote, the place of the group that it was in; null if it gave no answer
 */
record TaskScore(
        String agent,
        @Nullable String model,
        @Nullable Boolean passed,
        boolean alone,
        BigDecimal costUsd,
        @Nullable Long durationMs,
        boolean checked,
        @Nullable Integer side) {
    /** No agent can have this name. */
    static final String PANEL = "";

    private static final Pattern LABEL = Pattern.compile("^(the )?(final )?answer( is:?|:) *");
    private static final Pattern NUMBER =
            Pattern.compile("[-+]?(\\d{1,3}([, ]\\d{3}){1,9}|\\d{1,30})(\\.\\d{1,30})?(e[-+]?\\d{1,2})?");

    /** As a spreadsheet in much of Europe writes it. One such as 1,229 is a {@link #NUMBER} first. */
    private static final Pattern DECIMAL_COMMA =
            Pattern.compile("[-+]?(\\d{1,3}([. ]\\d{3}){1,9}|\\d{1,30}),\\d{1,30}");

    /** @param starved whether the batch gave the run less than its own budget: an agent that this stopped is not scored */
    static List<TaskScore> of(RunResult run, @Nullable String expected, boolean starved) {
        Result result = run.getResult();
        List<Standing> standings = result == null ? List.of() : result.getStandings();
        List<List<String>> groups = result == null ? List.of() : result.getGroups();
        List<String> spared = result == null
                ? List.of()
                : result.getSkipped().stream().map(SkippedAgent::getAgent).toList();
        List<AgentResult> agents = run.getAgents().stream()
                .filter(agent -> !spared.contains(agent.getName()))
                .toList();
        List<Optional<Boolean>> verdicts = agents.stream()
                .map(agent -> verdict(agent, standings, expected).filter(_ -> !(starved && ranOutOfMoney(agent))))
                .toList();
        long passes = verdicts.stream().filter(verdict -> verdict.orElse(false)).count();
        var scores = new ArrayList<TaskScore>();
        for (int i = 0; i < verdicts.size(); i++) {
            AgentResult agent = agents.get(i);
            scores.add(new TaskScore(
                    agent.getName(),
                    agent.getModel(),
                    verdicts.get(i).orElse(null),
                    passes == 1 && verdicts.get(i).orElse(false),
                    new BigDecimal(agent.getCostUsd()),
                    agent.getDurationMs(),
                    !standings.isEmpty(),
                    IntStream.range(0, groups.size())
                            .filter(side -> groups.get(side).contains(agent.getName()))
                            .boxed()
                            .findFirst()
                            .orElse(null)));
        }
        Optional<Boolean> whole = standings.isEmpty()
                ? Optional.ofNullable(expected).map(right -> result != null && isRight(result.getFinalAnswer(), right))
                : Optional.of(standings.stream().anyMatch(VoteHistory::passed));
        scores.add(new TaskScore(
                PANEL,
                null,
                whole.orElse(null),
                false,
                new BigDecimal(run.getCostUsd()),
                Duration.between(run.getCreatedAt(), run.getFinishedAt()).toMillis(),
                !standings.isEmpty(),
                null));
        return scores;
    }

    static boolean ranOutOfMoney(AgentResult agent) {
        Failure failure = agent.getFailure();
        return failure != null && failure.getKind().equals(Status.BUDGET);
    }

    /** Strict on purpose: an answer that only mentions the right value does not count. */
    static boolean isRight(@Nullable Object answer, String expected) {
        if (!(answer instanceof String text)) {
            return false;
        }
        String right = plain(expected);
        return plain(text).equals(right)
                || plain(text.strip().lines().reduce("", (_, last) -> last)).equals(right);
    }

    private static Optional<Boolean> verdict(AgentResult agent, List<Standing> standings, @Nullable String expected) {
        if (standings.isEmpty()) {
            return Optional.ofNullable(expected)
                    .map(right -> agent.getStatus().equals(Status.SUCCEEDED) && isRight(agent.getAnswer(), right));
        }
        return standings.stream()
                .filter(standing -> standing.getAgent().equals(agent.getName()))
                .map(VoteHistory::passed)
                .findFirst();
    }

    private static String plain(String answer) {
        String text = Normalizer.normalize(answer, Normalizer.Form.NFKC)
                .toLowerCase(Locale.ROOT)
                .replace("**", "")
                .replace("`", "")
                .replaceAll("\\s+", " ")
                .strip();
        text = LABEL.matcher(text.endsWith(".") ? text.substring(0, text.length() - 1) : text)
                .replaceFirst("");
        if (NUMBER.matcher(text).matches()) {
            return shortest(text.replaceAll("[, ]", ""));
        }
        return DECIMAL_COMMA.matcher(text).matches()
                ? shortest(text.replaceAll("[. ]", "").replace(',', '.'))
                : text;
    }

    private static String shortest(String number) {
        return new BigDecimal(number).stripTrailingZeros().toPlainString();
    }
}
