package dev.conclave.scheduler.state;

import dev.conclave.kit.text.Texts;
import dev.conclave.protocol.FailureKind;
import dev.conclave.protocol.JobKind;
import dev.conclave.schemas.AgentFinished;
import dev.conclave.schemas.Failure;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;

/** The attempt that prepares a run's workspace. No agent starts until it has succeeded. */
final class PreparationTransitions {
    private static final int HOSTS_NAMED = 5;
    private static final Pattern REFUSAL = Pattern.compile("(?i)\\b403\\b|\\bproxy\\b|\\btunnel");

    private PreparationTransitions() {}

    static Optional<AgentState> among(List<AgentState> agents) {
        return agents.stream().filter(agent -> agent.does(JobKind.PREPARE)).findFirst();
    }

    static void noteDenial(RunDraft draft, Input.HostDenied denied) {
        if (draft.deniedToPreparation.size() < HOSTS_NAMED
                && among(draft.agents()).filter(job -> !job.done()).isPresent()) {
            draft.deniedToPreparation.add(Texts.shorten(denied.entry(), 260));
        }
    }

    /**
     * The outcome in the light of the hosts that were denied. A check that fails for want of a host would fail for every
     * patch, so it stops the run. But a setup often does well without a host that it tried, and then only a check whose
     * output points at the denial is taken to have met one.
     */
    static AgentFinished judged(AgentFinished outcome, Collection<String> deniedHosts, boolean ranSetup) {
        if (deniedHosts.isEmpty()) {
            return outcome;
        }
        String hosts = String.join(",", deniedHosts);
        String advice = "A host was denied. If it is needed, add --allow " + hosts
                + " (network.allow), or a preset such as preset:npm.\n";
        Failure failure = outcome.getFailure();
        if (failure != null) {
            return AgentFinished.newBuilder(outcome)
                    .setFailure(new Failure(failure.getKind(), advice + failure.getMessage()))
                    .build();
        }
        String output = String.valueOf(outcome.getAnswer());
        boolean checkFailed = Objects.requireNonNullElse(outcome.getExitCode(), 0) != 0;
        boolean metDenial = !ranSetup
                || REFUSAL.matcher(output).find()
                || deniedHosts.stream()
                        .map(entry -> entry.replaceFirst(":\\d+$", ""))
                        .anyMatch(output::contains);
        return checkFailed && metDenial
                ? OutcomeTransitions.failed(FailureKind.EXIT_CODE.word(), advice + output)
                : outcome;
    }
}
