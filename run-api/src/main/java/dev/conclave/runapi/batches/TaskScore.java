package dev.conclave.runapi.batches;

import dev.conclave.protocol.Status;
import dev.conclave.schemas.AgentResult;
import dev.conclave.schemas.Failure;
import dev.conclave.schemas.Result;
import dev.conclave.schemas.RunResult;
import dev.conclave.schemas.Standing;
import java.math.BigDecimal;
import java.text.Normalizer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * How one agent, or the whole panel, did on one task.
 *
 * @param passed null where neither a check nor an expected answer says what is right
 * @param alone whether it passed and no other agent did
 */
record TaskScore(
        String agent,
        @Nullable String model,
        @Nullable Boolean passed,
        boolean alone,
        BigDecimal costUsd,
        @Nullable Long durationMs) {
    /** No agent can have this name. */
    static final String PANEL = "";

    private static final Set<String> PASSING = Set.of("won", "passed", "flagged");
    private static final Pattern LABEL = Pattern.compile("^(the )?(final )?answer( is:?|:) *");
    private static final Pattern NUMBER = Pattern.compile("[-+]?(\\d{1,3}(,\\d{3}){1,9}|\\d{1,30})(\\.\\d{1,30})?");

    /** @param starved whether the batch gave the run less than its own budget: an agent that this stopped is not scored */
    static List<TaskScore> of(RunResult run, @Nullable String expected, boolean starved) {
        Result result = run.getResult();
        List<Standing> standings = result == null ? List.of() : result.getStandings();
        List<Optional<Boolean>> verdicts = run.getAgents().stream()
                .map(agent -> verdict(agent, standings, expected).filter(_ -> !(starved && ranOutOfMoney(agent))))
                .toList();
        long passes = verdicts.stream().filter(verdict -> verdict.orElse(false)).count();
        var scores = new ArrayList<TaskScore>();
        for (int i = 0; i < verdicts.size(); i++) {
            AgentResult agent = run.getAgents().get(i);
            scores.add(new TaskScore(
                    agent.getName(),
                    agent.getModel(),
                    verdicts.get(i).orElse(null),
                    passes == 1 && verdicts.get(i).orElse(false),
                    new BigDecimal(agent.getCostUsd()),
                    agent.getDurationMs()));
        }
        Optional<Boolean> whole = standings.isEmpty()
                ? Optional.ofNullable(expected).map(right -> result != null && isRight(result.getFinalAnswer(), right))
                : Optional.of(standings.stream().anyMatch(standing -> PASSING.contains(standing.getOutcome())));
        scores.add(new TaskScore(
                PANEL,
                null,
                whole.orElse(null),
                false,
                new BigDecimal(run.getCostUsd()),
                Duration.between(run.getCreatedAt(), run.getFinishedAt()).toMillis()));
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
                .map(standing -> PASSING.contains(standing.getOutcome()))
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
        return NUMBER.matcher(text).matches()
                ? new BigDecimal(text.replace(",", "")).stripTrailingZeros().toPlainString()
                : text;
    }
}
