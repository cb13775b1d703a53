package dev.conclave.cli.run;

import dev.conclave.cli.process.CommandFailure;
import dev.conclave.client.Agent;
import dev.conclave.client.Result;
import dev.conclave.client.Run;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The changes of one agent of a run. */
record AgentPatch(Agent agent, Agent.Artifact artifact) {
    /** The named agent's, else the winner's, else those of the run's only agent. */
    static AgentPatch of(Run run, @Nullable String name) {
        if (run.json().object("repository").isEmpty()) {
            throw new CommandFailure(
                    CommandFailure.INVALID,
                    "Run " + run.id() + " has no repository, and so no changes. Give it one with --repo.");
        }
        String wanted = name != null ? name : chosen(run);
        Agent agent = run.agents().stream()
                .filter(candidate -> candidate.name().equals(wanted))
                .findFirst()
                .orElseThrow(() -> new CommandFailure(
                        CommandFailure.INVALID, "Run " + run.id() + " has no agent " + wanted + ". " + choices(run)));
        return new AgentPatch(
                agent,
                agent.patch()
                        .orElseThrow(() -> new CommandFailure(
                                CommandFailure.FAILED,
                                wanted + " has left no changes; its status is " + agent.status() + ". "
                                        + choices(run))));
    }

    private static String chosen(Run run) {
        return Optional.ofNullable(run.result())
                .map(Result::winner)
                .or(() -> run.agents().size() == 1 && !wasRejected(run)
                        ? Optional.of(run.agents().getFirst().name())
                        : Optional.empty())
                .orElseThrow(() -> new CommandFailure(
                        CommandFailure.FAILED,
                        "Run " + run.id() + " has no winner" + (run.hasEnded() ? "" : " yet")
                                + ". Name an agent after the run. " + choices(run)));
    }

    /** A run that judges nothing, or was cancelled before it could, or only lacked an answer, has said nothing against a patch. */
    private static boolean wasRejected(Run run) {
        Result result = run.result();
        Agent agent = run.agents().getFirst();
        boolean workedInSilence = agent.status().equals("succeeded")
                && Objects.requireNonNullElse(agent.answer(), "").isBlank()
                && result != null
                && !result.strategy().equals("verified");
        return !run.succeeded()
                && !workedInSilence
                && !run.status().equals("cancelled")
                && (result == null || !result.strategy().equals("none"));
    }

    private static String choices(Run run) {
        List<String> working = run.agents().stream()
                .filter(agent -> agent.status().equals("running"))
                .map(Agent::name)
                .toList();
        if (!working.isEmpty()) {
            return "These are at work: " + String.join(", ", working) + ".";
        }
        List<String> names = run.agents().stream()
                .filter(agent -> agent.patch().isPresent())
                .map(Agent::name)
                .toList();
        return names.isEmpty() ? "No agent has changes." : "These have changes: " + String.join(", ", names) + ".";
    }
}
