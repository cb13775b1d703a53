package dev.conclave.scheduler.state;

import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.schemas.AgentFinished;
import dev.conclave.schemas.AgentStarted;
import dev.conclave.schemas.JudgeRequest;
import dev.conclave.schemas.ModelCall;
import dev.conclave.schemas.Result;
import dev.conclave.schemas.SynthesisCompleted;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** One run on the scheduler, with what its commands would have left on Kafka and in Postgres. */
final class RunScenario {
    final Map<String, Command.WriteTask> tasks = new HashMap<>();
    final Map<String, Command.WriteGrant> grants = new HashMap<>();
    final Map<String, AgentFinished> outcomes = new HashMap<>();
    final List<Command> commands = new ArrayList<>();
    Instant now = Instant.parse("2026-01-01T00:00:00Z");
    RunState run;

    private final Set<String> settled = new HashSet<>();

    RunScenario(TestPlan plan) {
        run = RunState.accepted(plan.build());
    }

    List<Command> on(Input input) {
        RunStateMachine.Step step = RunStateMachine.next(run, input, now, settled::contains);
        run = step.run();
        commands.addAll(step.commands());
        for (Command command : step.commands()) {
            switch (command) {
                case Command.WriteTask task -> tasks.put(task.agent() + "/" + task.attempt(), task);
                case Command.RemoveTask task ->
                    assertThat(tasks.remove(task.agent() + "/" + task.attempt()))
                            .isNotNull();
                case Command.WriteGrant grant -> grants.put(grant.tokenSha256(), grant);
                case Command.RemoveGrant grant ->
                    assertThat(grants.remove(grant.tokenSha256())).isNotNull();
                case Command.KeepOutcome kept ->
                    assertThat(outcomes.put(kept.agent(), kept.outcome())).isNull();
                case Command.SettleCall call ->
                    assertThat(settled.add(call.requestId())).isTrue();
                default -> {}
            }
        }
        return step.commands();
    }

    /** Places the agent, and reports its sandbox. */
    void start(String agent) {
        on(new Input.Placed(agent, "node"));
        on(started(agent, attemptOf(agent), agent + "-token-" + attemptOf(agent)));
    }

    void finish(String agent, AgentFinished outcome) {
        on(new Input.Finished(agent, attemptOf(agent), now, outcome));
    }

    int attemptOf(String agent) {
        return run.agent(agent).orElseThrow().attempt();
    }

    List<String> ready() {
        return run.needs().ready().stream().map(SlotNeeds.Ready::agent).toList();
    }

    Input started(String agent, int attempt, String token) {
        var report = new AgentStarted();
        report.setTokenSha256(token);
        return new Input.Started(agent, attempt, now, report);
    }

    static ModelCall call(String id, String denial, String cost) {
        return ModelCall.newBuilder()
                .setRequestId(id)
                .setName("m")
                .setRoute("/v1/messages")
                .setDecision(denial == null ? "allowed" : "denied")
                .setDenial(denial)
                .setCostUsd(cost)
                .build();
    }

    static Input result(int round) {
        return new Input.Synthesized(SynthesisCompleted.newBuilder()
                .setRound(round)
                .setSucceeded(true)
                .setResultBuilder(Result.newBuilder()
                        .setStrategy("voting")
                        .setConsensusLevel("strong")
                        .setSummary("s")
                        .setAgentCount(1)
                        .setAnswered(1))
                .build());
    }

    static Input judge(int round, String name) {
        return new Input.Synthesized(SynthesisCompleted.newBuilder()
                .setRound(round)
                .setJudges(List.of(
                        JudgeRequest.newBuilder().setName(name).setTask("Judge").build()))
                .build());
    }
}
